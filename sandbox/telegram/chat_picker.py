"""The chat picker that a request_chat button opens."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sandbox.telegram.errors import NotPossible
from sandbox.telegram.network import Network
from sandbox.telegram.rights import PROMOTE, rights_from_json
from sandbox.telegram.wire import Json, present

if TYPE_CHECKING:
    from sandbox.telegram.chats import Chat
    from sandbox.telegram.conversations import Conversation


def offers(conversation: Conversation, request: Json, chat: Chat) -> bool:
    user, bot = conversation.user, conversation.bot
    own_rights = chat.roster.of(user).rights
    bot_rights = rights_from_json(request.get("bot_administrator_rights"))
    return (
        user in chat
        and _is_of_kind(request, chat)
        and request.get("chat_has_username") in (None, bool(chat.username))
        and not request.get("chat_is_forum")
        and (user is chat.owner or not request.get("chat_is_created"))
        and (bot in chat or not request.get("bot_is_member"))
        and rights_from_json(request.get("user_administrator_rights")) <= own_rights
        and (bot_rights <= chat.rights_of(bot) or PROMOTE in own_rights)
    )


def pick(network: Network, conversation: Conversation, chat: Chat, *, enforce: bool) -> None:
    request = _request_for(conversation, chat, enforce)
    rights = rights_from_json(request.get("bot_administrator_rights"))
    shared_first = network.switches.chat_shared_first
    if shared_first:
        _share(conversation, chat, request)
    if enforce and not rights <= (held := chat.rights_of(conversation.bot)):
        chat.promote_bot(conversation.user, held | rights, bot=conversation.bot)
    if not shared_first:
        _share(conversation, chat, request)


def _is_of_kind(request: Json, chat: Chat) -> bool:
    return bool(request["chat_is_channel"]) == (chat.kind == "channel")


def _request_for(conversation: Conversation, chat: Chat, enforce: bool) -> Json:
    requests = conversation.keyboard_requests("request_chat")
    if enforce:
        requests = [request for request in requests if offers(conversation, request, chat)]
    if not requests:
        name = conversation.user.first_name
        raise NotPossible(f"No button offers {chat.title} to {name}. The keyboard is {conversation.keyboard}")
    return max(requests, key=lambda request: _is_of_kind(request, chat))


def _share(conversation: Conversation, chat: Chat, request: Json) -> None:
    shared = present(
        request_id=request["request_id"],
        chat_id=chat.id,
        title=chat.title if request.get("request_title") else None,
        username=chat.username if request.get("request_username") else None,
    )
    conversation.bot.receive(conversation.user.chat_json(), conversation.user, chat_shared=shared)
