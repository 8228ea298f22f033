"""The state that all of the stand-in's parts share."""

from __future__ import annotations

import string
from collections.abc import Callable
from random import Random
from typing import TYPE_CHECKING

from sandbox.clock import MovableClock
from sandbox.telegram.accounts import Account
from sandbox.telegram.agenda import Agenda
from sandbox.telegram.bots import Bot
from sandbox.telegram.switches import StarSwitches, Switches, TokenSwitches

if TYPE_CHECKING:
    from sandbox.telegram.chats import Chat
    from sandbox.telegram.invites import InviteLink
    from sandbox.telegram.messages import Message
    from sandbox.telegram.roster import Move
    from sandbox.telegram.stars.invoices import Invoice
    from sandbox.telegram.users import User

BOT_IDS = 8_000_000_000, 9_000_000_000


class Network:
    def __init__(self, clock: MovableClock, switches: Switches, seed: int) -> None:
        self.clock = clock
        self.agenda = Agenda(clock)
        self.switches = switches
        self.token_switches = TokenSwitches()
        self.star_switches = StarSwitches()
        self.random = Random(seed)
        self.users: dict[int, User] = {}
        self.bots: dict[int, Bot] = {}
        self.chats: dict[int, Chat] = {}
        self.links: dict[str, InviteLink] = {}
        self.invoice_links: dict[str, Invoice] = {}
        self.move_listeners: list[Callable[[Move], None]] = []
        self.message_listeners: list[Callable[[Message], None]] = []
        self.bot = self.add_bot("Doorkeep", "doorkeep_sandbox_bot", None)
        """The first, which is meant wherever no bot is named."""

    def add_bot(self, name: str, username: str, owner: Account | None) -> Bot:
        bot = Bot(self, self.unused_id(*BOT_IDS), name, username, owner)
        self.bots[bot.id] = bot
        return bot

    def random_code(self, length: int) -> str:
        return "".join(self.random.choices(string.ascii_letters + string.digits + "_-", k=length))

    def unused_id(self, low: int, high: int) -> int:
        while self.account(candidate := self.random.randrange(low, high)) or candidate in self.chats:
            pass
        return candidate

    def account(self, id: int) -> Account | None:
        return self.users.get(id) or self.bots.get(id)

    def bot_named(self, username: str) -> Bot | None:
        return next((bot for bot in self.bots.values() if bot.username.lower() == username.lower()), None)

    def public_chat(self, username: str) -> Chat | None:
        public = {chat.username.lower(): chat for chat in self.chats.values() if chat.username}
        return public.get(username.lower())
