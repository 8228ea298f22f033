"""The command menus."""

import re

from sandbox.telegram.bots import Bot, Scope
from sandbox.telegram.errors import BadRequest
from sandbox.telegram.methods.lookup import find_chat, find_peer, user_id
from sandbox.telegram.methods.table import MethodTable
from sandbox.telegram.network import Network
from sandbox.telegram.params import Params
from sandbox.telegram.wire import Json

COMMAND = re.compile(r"[a-z0-9_]{1,32}")
LANGUAGE = re.compile(r"([a-z]{2})?")

methods = MethodTable()


@methods.add("setMyCommands", "commands scope language_code")
def set_my_commands(network: Network, bot: Bot, params: Params) -> bool:
    key = _menu_key(network, bot, params)
    menu = [_command(Params(fields, "command description")) for fields in params.array("commands") or []]
    if len(menu) > 100:
        raise BadRequest("BOT_COMMANDS_TOO_MUCH")
    bot.menus[key] = menu
    return True


@methods.add("getMyCommands", "scope language_code")
def get_my_commands(network: Network, bot: Bot, params: Params) -> list[Json]:
    menu = bot.menus.get(_menu_key(network, bot, params), [])
    return [{"command": command, "description": description} for command, description in menu]


@methods.add("deleteMyCommands", "scope language_code")
def delete_my_commands(network: Network, bot: Bot, params: Params) -> bool:
    bot.menus.pop(_menu_key(network, bot, params), None)
    return True


def _command(fields: Params) -> tuple[str, str]:
    command, description = fields.text("command").removeprefix("/"), fields.text("description").strip()
    if not COMMAND.fullmatch(command):
        raise BadRequest("BOT_COMMAND_INVALID")
    if not 1 <= len(description) <= 256:
        raise BadRequest("BOT_COMMAND_DESCRIPTION_INVALID")
    return command, description


def _menu_key(network: Network, bot: Bot, params: Params) -> tuple[Scope, str]:
    if not LANGUAGE.fullmatch(language := params.text("language_code")):
        raise BadRequest("invalid language code specified")
    scope = Params(params.mapping("scope") or {"type": "default"}, "type chat_id user_id")
    return _scope(network, bot, scope), language


def _scope(network: Network, bot: Bot, scope: Params) -> Scope:
    match kind := scope.text("type"):
        case "default" | "all_private_chats" | "all_group_chats" | "all_chat_administrators":
            return Scope(kind)
        case "chat":
            return Scope(kind, find_peer(network, bot, scope).id)
        case "chat_administrators":
            return Scope(kind, find_chat(network, bot, scope).id)
        case "chat_member":
            return Scope(kind, find_chat(network, bot, scope).id, user_id(scope))
        case _:
            raise BadRequest("can't parse BotCommandScope: Unsupported type specified")
