"""Everything that Telegram keeps for one bot."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from sandbox.clock import MovableClock
from sandbox.telegram.accounts import Account
from sandbox.telegram.files import File, Files
from sandbox.telegram.formatted import Formatted
from sandbox.telegram.keyboards import Rows
from sandbox.telegram.messages import CallbackQuery, Message
from sandbox.telegram.updates import UpdateQueue
from sandbox.telegram.webhook import Webhook
from sandbox.telegram.wire import Json

Menu = list[tuple[str, str]]


class Scope(NamedTuple):
    type: str
    chat_id: int | None = None
    user_id: int | None = None


@dataclass
class Contact:
    """How one person stands with the bot."""

    known: bool = False
    may_write: bool = False
    blocked: bool = False
    keyboard: Rows | None = None


class Bot(Account):
    is_bot = True

    username: str

    def __init__(
        self, id: int, name: str, username: str, *, secret: str, clock: MovableClock, first_update_id: int
    ) -> None:
        super().__init__(id, name, username)
        self.token = f"{id}:{secret}"
        self.updates = UpdateQueue(clock, first_update_id)
        self.webhook: Webhook | None = None
        self.contacts: defaultdict[int, Contact] = defaultdict(Contact)
        self.history: defaultdict[int, list[Message]] = defaultdict(list)
        self.queries: dict[str, CallbackQuery] = {}
        self.menus: dict[tuple[Scope, str], Menu] = {}
        self.files = Files()
        self._clock = clock
        self._message_ids = count(1)

    def meet(self, *accounts: Account) -> None:
        for account in accounts:
            self.contacts[account.id].known = True

    def record(self, chat: Json, sender: Account, content: Formatted) -> Message:
        message = Message(next(self._message_ids), self._clock.now(), chat, sender, sender is self, content)
        self.history[chat["id"]].append(message)
        return message

    def receive(
        self, chat: Json, sender: Account, text: str = "", file: File | None = None, /, **attachment: Json
    ) -> Message:
        message = self.record(chat, sender, Formatted.typed(text))
        message.file, message.attachment = file, attachment
        self.meet(sender)
        self.updates.emit("message", message.to_json())
        return message

    def private_menu(self, user_id: int, language: str) -> Menu:
        """The narrowest scope wins, and within a scope the person's language."""
        scopes = Scope("chat", user_id), Scope("all_private_chats"), Scope("default")
        menus = (self.menus.get((scope, code)) for scope in scopes for code in (language.partition("-")[0], ""))
        return list(next(filter(None, menus), []))
