"""The chat picker that a request_chat button opens."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sandbox.telegram.errors import NotPossible
from sandbox.telegram.network import Network
from sandbox.telegram.rights import PROMOTE, rights_from_json
from sandbox.telegram.wire import Json, present

if TYPE_CHECKING:
    from sandbox.telegram.chats import Chat
    from sandbox.telegram.users import User


def offers(network: Network, user: User, request: Json, chat: Chat) -> bool:
    own_rights = chat.roster.of(user).rights
    bot_rights = rights_from_json(request.get("bot_administrator_rights"))
    return (
        user in chat
        and _is_of_kind(request, chat)
        and request.get("chat_has_username") in (None, bool(chat.username))
        and not request.get("chat_is_forum")
        and (user is chat.owner or not request.get("chat_is_created"))
        and (network.bot in chat or not request.get("bot_is_member"))
        and rights_from_json(request.get("user_administrator_rights")) <= own_rights
        and (bot_rights <= chat.bot_rights or PROMOTE in own_rights)
    )


def pick(network: Network, user: User, chat: Chat, *, enforce: bool) -> None:
    request = _request_for(network, user, chat, enforce)
    rights = rights_from_json(request.get("bot_administrator_rights"))
    shared_first = network.switches.chat_shared_first
    if shared_first:
        _share(network, user, chat, request)
    if enforce and not rights <= chat.bot_rights:
        chat.promote_bot(user, chat.bot_rights | rights)
    if not shared_first:
        _share(network, user, chat, request)


def _is_of_kind(request: Json, chat: Chat) -> bool:
    return bool(request["chat_is_channel"]) == (chat.kind == "channel")


def _request_for(network: Network, user: User, chat: Chat, enforce: bool) -> Json:
    requests: list[Json] = [key["request_chat"] for row in user.keyboard or [] for key in row if "request_chat" in key]
    if enforce:
        requests = [request for request in requests if offers(network, user, request, chat)]
    if not requests:
        raise NotPossible(f"No button offers {chat.title} to {user.first_name}. The keyboard is {user.keyboard}")
    return max(requests, key=lambda request: _is_of_kind(request, chat))


def _share(network: Network, user: User, chat: Chat, request: Json) -> None:
    shared = present(
        request_id=request["request_id"],
        chat_id=chat.id,
        title=chat.title if request.get("request_title") else None,
        username=chat.username if request.get("request_username") else None,
    )
    network.bot.receive(user.chat_json(), user, chat_shared=shared)
