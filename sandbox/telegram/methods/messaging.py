"""Sending, editing and deleting messages, and answering a pressed button."""

from datetime import timedelta

from sandbox.telegram.bots import Bot
from sandbox.telegram.chats import Chat
from sandbox.telegram.errors import BadRequest, Forbidden
from sandbox.telegram.files import File
from sandbox.telegram.formatted import Formatted
from sandbox.telegram.html_parser import parse_html
from sandbox.telegram.invites import JoinRequest
from sandbox.telegram.keyboards import parse_markup
from sandbox.telegram.messages import Message
from sandbox.telegram.methods.lookup import find_peer
from sandbox.telegram.methods.table import MethodTable
from sandbox.telegram.network import Network
from sandbox.telegram.params import Params
from sandbox.telegram.rights import POST
from sandbox.telegram.updates import QUERY_LIFETIME
from sandbox.telegram.users import User
from sandbox.telegram.wire import Json

JOIN_REQUEST_WINDOW = timedelta(minutes=5)
DELETION_WINDOW = timedelta(hours=48)
CAPTION_LIMIT = 1024
CONTENT = "text parse_mode link_preview_options disable_web_page_preview reply_markup"
DELIVERY = "disable_notification"
LINK_PREVIEW_FIELDS = "is_disabled url prefer_small_media prefer_large_media show_above_text"
QUERY_TOO_OLD = "query is too old and response timeout expired or query ID is invalid"
NOT_MODIFIED = (
    "message is not modified: specified new message content and reply markup are exactly the same "
    "as a current content and reply markup of the message"
)

methods = MethodTable()


@methods.add("sendMessage", f"chat_id {CONTENT} {DELIVERY}")
def send_message(network: Network, bot: Bot, params: Params) -> Json:
    return send(network, bot, params, _content(params))


@methods.add("editMessageText", f"chat_id message_id {CONTENT}")
def edit_message_text(network: Network, bot: Bot, params: Params) -> Json:
    """An edit that names no markup takes the buttons away."""
    content = _content(params)
    message = _find_message(network, bot, params, "edit")
    markup = parse_markup(params.mapping("reply_markup"), private=message.chat["type"] == "private")
    if message.file:
        raise BadRequest("there is no text in the message to edit")
    if not message.editable:
        raise BadRequest("message can't be edited")
    if markup.keyboard is not None:
        raise BadRequest("inline keyboard expected")
    if (content, markup.inline) == (message.content, message.buttons):
        raise BadRequest(NOT_MODIFIED)
    message.content, message.buttons, message.edited_at = content, markup.inline, network.clock.now()
    return _shown(network, message)


@methods.add("deleteMessage", "chat_id message_id")
def delete_message(network: Network, bot: Bot, params: Params) -> bool:
    message = _find_message(network, bot, params, "delete")
    if network.clock.now() >= message.at + DELETION_WINDOW:
        raise BadRequest("message can't be deleted")
    bot.history[message.chat["id"]].remove(message)
    return True


@methods.add("answerCallbackQuery", "callback_query_id text show_alert cache_time")
def answer_callback_query(network: Network, bot: Bot, params: Params) -> bool:
    query = bot.queries.get(params.text("callback_query_id"))
    if query is None or query.pressed.answered or network.clock.now() >= query.at + QUERY_LIFETIME:
        raise BadRequest(QUERY_TOO_OLD)
    if len(text := params.text("text")) > 200:
        raise BadRequest("MESSAGE_TOO_LONG")
    pressed = query.pressed
    pressed.answered, pressed.answer, pressed.alert = True, text or None, params.flag("show_alert")
    return True


def send(network: Network, bot: Bot, params: Params, content: Formatted, file: File | None = None) -> Json:
    peer = find_peer(network, bot, params)
    markup = parse_markup(params.mapping("reply_markup"), private=isinstance(peer, User))
    if markup.requests_managed_bot and not bot.can_manage_bots:
        raise BadRequest("BUTTON_TYPE_INVALID")
    if isinstance(peer, User):
        _check_reachable(network, bot, peer)
    else:
        _check_postable(bot, peer)
    bot.flood.spend(network.clock.unix())
    if isinstance(peer, User) and not bot.contacts[peer.id].may_write:
        _claim_requests(network, bot, peer)
    message = bot.record(peer.chat_json() if isinstance(peer, User) else peer.to_json(), bot, content)
    message.file, message.buttons, message.editable = file, markup.inline, markup.keyboard is None
    if markup.keyboard is not None:
        bot.contacts[peer.id].keyboard = markup.keyboard or None
    return _shown(network, message)


def caption(params: Params) -> Formatted:
    content = _parse(params.text("caption"), params.text("parse_mode")).trimmed()
    if len(content.text) > CAPTION_LIMIT:
        raise BadRequest("message caption is too long")
    return content


def _content(params: Params) -> Formatted:
    Params(params.mapping("link_preview_options") or {}, LINK_PREVIEW_FIELDS)
    content = _parse(params.text("text"), params.text("parse_mode")).trimmed()
    if not content.text:
        raise BadRequest("message text is empty")
    if len(content.text) > 4096:
        raise BadRequest("message is too long")
    return content


def _parse(text: str, parse_mode: str) -> Formatted:
    match parse_mode.lower():
        case "":
            return Formatted(text)
        case "html":
            return parse_html(text)
        case _:
            raise BadRequest("unsupported parse_mode")


def _check_reachable(network: Network, bot: Bot, user: User) -> None:
    contact = bot.contacts[user.id]
    if user.deleted:
        raise Forbidden("user is deactivated")
    if contact.blocked:
        raise Forbidden("bot was blocked by the user")
    if not (contact.may_write or _answerable_requests(network, bot, user)):
        raise Forbidden("bot can't initiate conversation with a user")


def _answerable_requests(network: Network, bot: Bot, user: User) -> list[JoinRequest]:
    requests = (chat.roster.requests[user] for chat in network.chats.values() if chat.has_request(user))
    earliest = network.clock.now() - JOIN_REQUEST_WINDOW
    return [request for request in requests if bot in request.may_answer and request.at > earliest]


def _claim_requests(network: Network, bot: Bot, user: User) -> None:
    """A join request lets an admin write only until another admin has."""
    for request in _answerable_requests(network, bot, user):
        request.may_answer = [bot]


def _check_postable(bot: Bot, chat: Chat) -> None:
    if chat.kind == "channel" and POST not in chat.roster.of(bot).rights:
        raise BadRequest("need administrator rights in the channel chat")


def _find_message(network: Network, bot: Bot, params: Params, verb: str) -> Message:
    wanted = params.integer("message_id")
    for message in bot.history[find_peer(network, bot, params).id]:
        if message.id == wanted:
            return message
    raise BadRequest(f"message to {verb} not found")


def _shown(network: Network, message: Message) -> Json:
    for listener in network.message_listeners:
        listener(message)
    return message.to_json()
