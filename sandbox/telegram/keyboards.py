"""Checking a message's reply markup."""

from dataclasses import dataclass
from typing import Any

from sandbox.telegram.errors import BadRequest
from sandbox.telegram.params import Params
from sandbox.telegram.rights import rights_from_json
from sandbox.telegram.wire import Json, is_https, is_link, is_loopback

Rows = list[list[Json]]

INLINE_ACTIONS = ("url", "callback_data", "web_app", "copy_text")
REPLY_KEYBOARD_FIELDS = "keyboard is_persistent resize_keyboard one_time_keyboard input_field_placeholder selective"
REQUEST_CHAT_FIELDS = """request_id chat_is_channel chat_is_forum chat_has_username chat_is_created bot_is_member
    user_administrator_rights bot_administrator_rights request_title request_username request_photo"""
REQUEST_MANAGED_BOT_FIELDS = "request_id suggested_name suggested_username"
REQUESTS = ("request_chat", "request_managed_bot")
MAX_INLINE_BUTTONS = 100


@dataclass(frozen=True)
class Markup:
    inline: Rows
    keyboard: Rows | None = None
    """None leaves the reply keyboard as it is, and no rows remove it."""

    @property
    def requests_managed_bot(self) -> bool:
        return bool(requests_in(self.keyboard, "request_managed_bot"))


def requests_in(keyboard: Rows | None, kind: str) -> list[Json]:
    return [button[kind] for row in keyboard or [] for button in row if kind in button]


def parse_markup(markup: Json | None, *, private: bool) -> Markup:
    if markup is None:
        return Markup([])
    if "inline_keyboard" in markup:
        return Markup(_inline_keyboard(Params(markup, "inline_keyboard"), private))
    if "keyboard" in markup:
        return Markup([], _reply_keyboard(Params(markup, REPLY_KEYBOARD_FIELDS), private))
    removes = Params(markup, "remove_keyboard selective").flag("remove_keyboard")
    return Markup([], [] if removes else None)


def _rows(markup: Params, name: str) -> list[list[Any]]:
    rows = markup.array(name) or []
    if not all(isinstance(row, list) for row in rows):
        raise BadRequest(f'field "{name}" must be an Array of Arrays')
    return [row for row in rows if row]


def _button(fields: object, actions: str) -> Params:
    button = Params(fields, f"text style {actions}")
    if not button.text("text"):
        raise BadRequest("can't parse keyboard button: Text must be non-empty")
    if button.text("style") not in ("", "danger", "success", "primary"):
        raise BadRequest("can't parse keyboard button: Invalid button style specified")
    return button


def _inline_keyboard(markup: Params, private: bool) -> Rows:
    rows = [[_inline_button(button, private) for button in row] for row in _rows(markup, "inline_keyboard")]
    if sum(map(len, rows)) > MAX_INLINE_BUTTONS:
        raise BadRequest("reply markup is too long")
    return rows


def _inline_button(fields: object, private: bool) -> Json:
    button = _button(fields, " ".join(INLINE_ACTIONS))
    match [action for action in INLINE_ACTIONS if action in button]:
        case []:
            raise BadRequest("can't parse inline keyboard button: Text buttons are unallowed in the inline keyboard")
        case ["url"]:
            _check_url(button.text("url"))
        case ["callback_data"]:
            if not 1 <= len(button.text("callback_data").encode()) <= 64:
                raise BadRequest("BUTTON_DATA_INVALID")
        case ["copy_text"]:
            if not 1 <= len(Params(button.mapping("copy_text"), "text").text("text")) <= 256:
                raise BadRequest("BUTTON_COPY_TEXT_INVALID")
        case ["web_app"] if private:
            _check_web_app(button, "inline keyboard button")
        case _:
            raise BadRequest("BUTTON_TYPE_INVALID")
    return button.values


def _check_url(url: str) -> None:
    if not is_link(url):
        raise BadRequest(f"inline keyboard button URL '{url}' is invalid: Wrong HTTP URL")


def _check_web_app(button: Params, where: str) -> None:
    url = Params(button.mapping("web_app"), "url").text("url")
    if not (is_https(url) or is_loopback(url)):
        raise BadRequest(f"{where} Web App URL '{url}' is invalid: Only HTTPS links are allowed")


def _reply_keyboard(markup: Params, private: bool) -> Rows:
    rows = [[_reply_button(button, private) for button in row] for row in _rows(markup, "keyboard")]
    ids = [request["request_id"] for kind in REQUESTS for request in requests_in(rows, kind)]
    if len(ids) != len(set(ids)):
        raise BadRequest("BUTTON_ID_INVALID")
    return rows


def _reply_button(fields: object, private: bool) -> Json:
    button = _button(
        {"text": fields} if isinstance(fields, str) else fields, "request_chat request_managed_bot web_app"
    )
    if "web_app" in button:
        _check_web_app(button, "keyboard button")
    if "request_chat" in button:
        if not private:
            raise BadRequest("chats can be requested in private chats only")
        _check_chat_request(Params(button.mapping("request_chat"), REQUEST_CHAT_FIELDS))
    if "request_managed_bot" in button:
        if not private:
            raise BadRequest("managed bots can be requested in private chats only")
        _check_bot_request(Params(button.mapping("request_managed_bot"), REQUEST_MANAGED_BOT_FIELDS))
    return button.values


def _check_request(request: Params, *required: str) -> None:
    for name in ("request_id", *required):
        if name not in request:
            raise BadRequest(f"can't parse keyboard button: Can't find field \"{name}\"")
    if not -(2**31) <= request.integer("request_id") < 2**31:
        raise BadRequest("BUTTON_ID_INVALID")


def _check_bot_request(request: Params) -> None:
    _check_request(request)
    request.text("suggested_name")
    request.text("suggested_username")


def _check_chat_request(request: Params) -> None:
    _check_request(request, "chat_is_channel")
    bot_rights = rights_from_json(request.mapping("bot_administrator_rights"))
    if not bot_rights <= rights_from_json(request.mapping("user_administrator_rights")):
        raise BadRequest("USER_RIGHTS_MISSING")
