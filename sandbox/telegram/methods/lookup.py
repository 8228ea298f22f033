"""Finding the chat and the person that a call names, with the refusals that all methods share."""

from sandbox.telegram.accounts import Account
from sandbox.telegram.bots import Bot
from sandbox.telegram.chats import Chat
from sandbox.telegram.errors import BadRequest, Forbidden
from sandbox.telegram.network import Network
from sandbox.telegram.params import Params
from sandbox.telegram.users import User


def named_chat(network: Network, params: Params) -> Chat | None:
    match params.values.get("chat_id"):
        case None | "":
            raise BadRequest("chat_id is empty")
        case str(name) if name.startswith("@"):
            return network.public_chat(name[1:])
        case _:
            return network.chats.get(_numeric_chat_id(params))


def find_peer(network: Network, bot: Bot, params: Params) -> User | Chat:
    """A person whom the bot has met, or a chat that it is in."""
    user = network.users.get(_numeric_chat_id(params))
    return user if user and bot.contacts[user.id].known else find_chat(network, bot, params)


def find_chat(network: Network, bot: Bot, params: Params) -> Chat:
    chat = named_chat(network, params)
    if chat is None or not (chat.username or chat.roster.has_seen(bot)):
        raise BadRequest("chat not found")
    if chat.roster.of(bot).status == "kicked":
        raise Forbidden(f"bot was kicked from the {chat.kind} chat")
    if bot not in chat:
        raise Forbidden(f"bot is not a member of the {chat.kind} chat")
    return chat


def user_id(params: Params) -> int:
    value = params.values.get("user_id")
    if type(value) is not int or value <= 0:
        raise BadRequest("invalid user_id specified")
    return value


def require_member_list(chat: Chat, bot: Bot) -> None:
    if chat.kind == "channel" and not chat.roster.of(bot).is_admin:
        raise BadRequest("member list is inaccessible")


def find_participant(network: Network, bot: Bot, params: Params) -> tuple[Chat, Account]:
    """An id can be looked up if the bot has met its owner, or if the chat has."""
    chat, wanted = find_chat(network, bot, params), user_id(params)
    if wanted == bot.id:
        return chat, bot
    require_member_list(chat, bot)
    account = network.account(wanted)
    if account is None or not (bot.contacts[wanted].known or chat.roster.has_seen(account)):
        raise BadRequest("PARTICIPANT_ID_INVALID")
    bot.meet(account)
    return chat, account


def is_deleted(account: Account) -> bool:
    return isinstance(account, User | Bot) and account.deleted


def _numeric_chat_id(params: Params) -> int:
    try:
        return int(params.values.get("chat_id", 0))
    except (TypeError, ValueError):
        return 0
