"""Making a bot, in @BotFather or through another bot's request_managed_bot button."""

from __future__ import annotations

import re
from itertools import count
from typing import TYPE_CHECKING

from sandbox.telegram.accounts import Account
from sandbox.telegram.bots import Bot
from sandbox.telegram.errors import NotPossible
from sandbox.telegram.network import Network
from sandbox.telegram.wire import Json

if TYPE_CHECKING:
    from sandbox.telegram.conversations import Conversation

USERNAME = re.compile(r"[a-z][a-z0-9_]{1,28}bot", re.IGNORECASE | re.ASCII)
LONGEST_NAME = 64


def create_bot(network: Network, name: str, username: str | None, owner: Account | None) -> Bot:
    if not 1 <= len(name.strip()) <= LONGEST_NAME:
        raise NotPossible(f"A bot's name has 1 to {LONGEST_NAME} characters")
    username = username or _free_username(network, name)
    if not USERNAME.fullmatch(username):
        raise NotPossible(f'A bot\'s username has 5 to 32 letters, digits or underscores and ends in "bot": {username}')
    if _is_taken(network, username):
        raise NotPossible(f"@{username} is taken")
    return network.add_bot(name.strip(), username, owner)


def create_managed_bot(network: Network, conversation: Conversation, name: str | None, username: str | None) -> Bot:
    request, user, manager = _request_in(conversation), conversation.user, conversation.bot
    name, username = name or request.get("suggested_name", ""), username or request.get("suggested_username")
    bot = create_bot(network, name, username, user)
    bot.manager = manager
    message_first = network.token_switches.managed_bot_created_first
    if not message_first:
        bot.announce_to_manager()
    manager.receive(user.chat_json(), user, managed_bot_created={"bot": bot.to_json()})
    if message_first:
        bot.announce_to_manager()
    return bot


def _request_in(conversation: Conversation) -> Json:
    requests = conversation.keyboard_requests("request_managed_bot")
    if not (requests and conversation.bot.can_manage_bots):
        raise NotPossible(f"No button offers to create a bot. The keyboard is {conversation.keyboard}")
    return requests[0]


def _free_username(network: Network, name: str) -> str:
    stem = "_".join(re.findall(r"[a-z][a-z0-9]*", name.lower()))[:20].rstrip("_") or "new"
    candidates = (f"{stem}{number if number > 1 else ''}_bot" for number in count(1))
    return next(candidate for candidate in candidates if not _is_taken(network, candidate))


def _is_taken(network: Network, username: str) -> bool:
    by_user = any((user.username or "").lower() == username.lower() for user in network.users.values())
    return by_user or bool(network.bot_named(username) or network.public_chat(username))
