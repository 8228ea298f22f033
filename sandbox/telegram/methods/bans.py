"""Banning and unbanning. The order of the checks is Telegram's."""

from datetime import UTC, datetime

from sandbox.telegram.accounts import Account
from sandbox.telegram.bots import Bot
from sandbox.telegram.chat_members import BANNED, LEFT, ChatMember
from sandbox.telegram.chats import Chat
from sandbox.telegram.errors import BadRequest, Forbidden
from sandbox.telegram.methods.lookup import find_chat, find_participant, is_deleted
from sandbox.telegram.methods.table import MethodTable
from sandbox.telegram.network import Network
from sandbox.telegram.params import Params
from sandbox.telegram.rights import RESTRICT

SHORTEST_BAN_SECONDS = 30
LONGEST_BAN_SECONDS = 366 * 24 * 3600
EJECTION_SECONDS = 60

methods = MethodTable()


@methods.add("banChatMember", "chat_id user_id until_date revoke_messages")
def ban_chat_member(network: Network, bot: Bot, params: Params) -> bool:
    chat, target = find_participant(network, bot, params)
    ban = _ban_until(network, params.integer("until_date"))
    if chat.roster.of(target) != ban:
        _check_restrictable(network, bot, chat, target)
        chat.roster.ban(target, by=bot, ban=ban)
    return True


@methods.add("unbanChatMember", "chat_id user_id only_if_banned")
def unban_chat_member(network: Network, bot: Bot, params: Params) -> bool:
    if find_chat(network, bot, params).kind == "group":
        raise BadRequest("method is available for supergroup and channel chats only")
    chat, target = find_participant(network, bot, params)
    member = chat.roster.of(target)
    reads_as_banned = chat.roster.as_read(target).status == "kicked"
    if member == LEFT or (params.flag("only_if_banned") and not reads_as_banned):
        return True
    _check_restrictable(network, bot, chat, target)
    if member.inside:
        chat.roster.ban(target, by=bot, ban=_ban_until(network, network.clock.unix() + EJECTION_SECONDS))
    chat.roster.change(target, LEFT, by=bot)
    return True


def _ban_until(network: Network, until_unix: int) -> ChatMember:
    if SHORTEST_BAN_SECONDS <= until_unix - network.clock.unix() <= LONGEST_BAN_SECONDS:
        return ChatMember("kicked", until=datetime.fromtimestamp(until_unix, UTC))
    return BANNED


def _check_restrictable(network: Network, bot: Bot, chat: Chat, target: Account) -> None:
    member = chat.roster.of(target)
    if member.status == "creator":
        raise BadRequest("can't remove chat owner")
    if target is bot:
        raise BadRequest("can't restrict self")
    if RESTRICT not in chat.roster.of(bot).rights:
        raise BadRequest("not enough rights to restrict/unrestrict chat member")
    if member.is_admin:
        raise BadRequest("user is an administrator of the chat")
    if is_deleted(target) and not network.switches.deleted_accounts_can_be_banned:
        raise Forbidden("user is deactivated")
