"""Invite links and join requests."""

from sandbox.telegram.bots import Bot
from sandbox.telegram.chats import Chat
from sandbox.telegram.errors import BadRequest, Forbidden
from sandbox.telegram.methods.lookup import find_chat, user_id
from sandbox.telegram.methods.table import MethodTable
from sandbox.telegram.network import Network
from sandbox.telegram.params import Params
from sandbox.telegram.rights import INVITE
from sandbox.telegram.users import User
from sandbox.telegram.wire import Json

methods = MethodTable()


@methods.add("createChatInviteLink", "chat_id name expire_date member_limit creates_join_request")
def create_chat_invite_link(network: Network, bot: Bot, params: Params) -> Json:
    chat = _chat_with_invite_right(network, bot, params, "invite link")
    name, expire_date, limit = params.text("name"), params.integer("expire_date"), params.integer("member_limit")
    needs_approval = params.flag("creates_join_request")
    if limit and needs_approval:
        raise BadRequest("member limit can't be specified for links requiring administrator approval")
    if not 0 <= limit <= 99_999:
        raise BadRequest("USAGE_LIMIT_INVALID")
    if expire_date and expire_date <= network.clock.unix():
        raise BadRequest("EXPIRE_DATE_INVALID")
    link = chat.new_link(bot)
    link.name, link.expire_date, link.member_limit = name[:32], expire_date, limit
    link.creates_join_request = needs_approval
    return link.to_json(bot)


@methods.add("revokeChatInviteLink", "chat_id invite_link")
def revoke_chat_invite_link(network: Network, bot: Bot, params: Params) -> Json:
    chat = _chat_with_invite_right(network, bot, params, "invite link")
    link = network.links.get(params.text("invite_link"))
    if link is None or link.chat is not chat:
        raise BadRequest("INVITE_HASH_EXPIRED")
    if link.creator is not bot:
        raise BadRequest("CHAT_ADMIN_REQUIRED")
    link.revoked = True
    return link.to_json(bot)


@methods.add("approveChatJoinRequest", "chat_id user_id")
def approve_chat_join_request(network: Network, bot: Bot, params: Params) -> bool:
    chat, user = _pending_request(network, bot, params)
    if user.in_too_many_chats:
        raise BadRequest("USER_CHANNELS_TOO_MUCH")
    chat.roster.approve(user, by=bot)
    return True


@methods.add("declineChatJoinRequest", "chat_id user_id")
def decline_chat_join_request(network: Network, bot: Bot, params: Params) -> bool:
    chat, user = _pending_request(network, bot, params)
    del chat.roster.requests[user]
    return True


def _chat_with_invite_right(network: Network, bot: Bot, params: Params, subject: str) -> Chat:
    chat = find_chat(network, bot, params)
    if INVITE not in chat.roster.of(bot).rights:
        raise BadRequest(f"not enough rights to manage chat {subject}")
    return chat


def _pending_request(network: Network, bot: Bot, params: Params) -> tuple[Chat, User]:
    user = network.users.get(user_id(params))
    chat = _chat_with_invite_right(network, bot, params, "join requests")
    if user is None:
        raise BadRequest("USER_ID_INVALID")
    if user.deleted:
        raise Forbidden("user is deactivated")
    if user in chat:
        raise BadRequest("USER_ALREADY_PARTICIPANT")
    if user not in chat.roster.ever_asked and network.switches.missing_request_is_invalid_user:
        raise BadRequest("USER_ID_INVALID")
    if not chat.has_request(user):
        raise BadRequest("HIDE_REQUESTER_MISSING")
    return chat, user
