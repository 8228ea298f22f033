"""The state that all of the stand-in's parts share."""

from __future__ import annotations

import string
from collections.abc import Callable
from random import Random
from typing import TYPE_CHECKING

from sandbox.clock import MovableClock
from sandbox.telegram.bots import Bot
from sandbox.telegram.switches import Switches

if TYPE_CHECKING:
    from sandbox.telegram.chats import Chat
    from sandbox.telegram.invites import InviteLink
    from sandbox.telegram.messages import Message
    from sandbox.telegram.roster import Move
    from sandbox.telegram.users import User


class Network:
    def __init__(self, clock: MovableClock, switches: Switches, seed: int) -> None:
        self.clock = clock
        self.switches = switches
        self.random = Random(seed)
        self.users: dict[int, User] = {}
        self.chats: dict[int, Chat] = {}
        self.links: dict[str, InviteLink] = {}
        self.move_listeners: list[Callable[[Move], None]] = []
        self.message_listeners: list[Callable[[Message], None]] = []
        self.bot = Bot(
            self.random.randrange(8_000_000_000, 9_000_000_000),
            "Doorkeep",
            "doorkeep_sandbox_bot",
            secret=self.random_code(35),
            clock=clock,
            first_update_id=self.random.randrange(100_000_000, 900_000_000),
        )

    def random_code(self, length: int) -> str:
        return "".join(self.random.choices(string.ascii_letters + string.digits + "_-", k=length))

    def unused_id(self, low: int, high: int) -> int:
        while (candidate := self.random.randrange(low, high)) in self.users or candidate in self.chats:
            pass
        return candidate

    def public_chat(self, username: str) -> Chat | None:
        public = {chat.username.lower(): chat for chat in self.chats.values() if chat.username}
        return public.get(username.lower())
