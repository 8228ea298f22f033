"""Reading about the bot, a chat and its members."""

from sandbox.telegram.bots import Bot
from sandbox.telegram.chats import Chat
from sandbox.telegram.errors import BadRequest
from sandbox.telegram.methods.lookup import find_chat, find_participant, find_peer, named_chat, require_member_list
from sandbox.telegram.methods.table import MethodTable
from sandbox.telegram.network import Network
from sandbox.telegram.params import Params
from sandbox.telegram.wire import Json, present

GIFT_TYPES = "unlimited_gifts", "limited_gifts", "unique_gifts", "premium_subscription", "gifts_from_channels"
FULL_INFO = {"accent_color_id": 0, "max_reaction_count": 11, "accepted_gift_types": dict.fromkeys(GIFT_TYPES, False)}

methods = MethodTable()


@methods.add("getMe")
def get_me(network: Network, bot: Bot, params: Params) -> Json:
    abilities = {"can_join_groups": True, "can_read_all_group_messages": False, "can_manage_bots": bot.can_manage_bots}
    return bot.to_json() | abilities


@methods.add("getChat", "chat_id")
def get_chat(network: Network, bot: Bot, params: Params) -> Json:
    chat = named_chat(network, params)
    open_to_strangers = chat and chat.username and not chat.roster.has_seen(bot)
    peer = chat if chat and open_to_strangers else find_peer(network, bot, params)
    if isinstance(peer, Chat):
        pinned = peer.pinned and {"message_id": 1, "date": network.clock.unix(), "chat": peer.to_json(), **peer.pinned}
        linked_id = peer.linked and peer.linked.id
        return present(**peer.to_json(), **FULL_INFO, linked_chat_id=linked_id, pinned_message=pinned)
    return {**peer.chat_json(), **FULL_INFO}


@methods.add("getChatMember", "chat_id user_id")
def get_chat_member(network: Network, bot: Bot, params: Params) -> Json:
    chat, account = find_participant(network, bot, params)
    if account is not bot and chat.kind == "supergroup" and not chat.roster.of(bot).is_admin:
        raise BadRequest("CHAT_ADMIN_REQUIRED")
    return chat.roster.as_read(account).to_json(account)


@methods.add("getChatAdministrators", "chat_id return_bots")
def get_chat_administrators(network: Network, bot: Bot, params: Params) -> list[Json]:
    chat = find_chat(network, bot, params)
    require_member_list(chat, bot)
    admins = [account for account in chat.roster.inside() if chat.roster.of(account).is_admin]
    if not params.flag("return_bots"):
        admins = [account for account in admins if account is bot or not account.is_bot]
    bot.meet(*admins)
    return [chat.roster.of(account).to_json(account) for account in admins]


@methods.add("getChatMemberCount", "chat_id")
def get_chat_member_count(network: Network, bot: Bot, params: Params) -> int:
    return len(find_chat(network, bot, params).roster.inside())
