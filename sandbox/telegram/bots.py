"""Everything that Telegram keeps for one bot."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from sandbox.telegram.accounts import Account
from sandbox.telegram.errors import NotPossible, Unauthorized
from sandbox.telegram.files import File, Files
from sandbox.telegram.flood import FloodLimit
from sandbox.telegram.formatted import Formatted
from sandbox.telegram.keyboards import Rows
from sandbox.telegram.messages import CallbackQuery, Message
from sandbox.telegram.stars.till import Till
from sandbox.telegram.updates import UpdateQueue
from sandbox.telegram.webhook import Webhook
from sandbox.telegram.wire import Json

if TYPE_CHECKING:
    from sandbox.telegram.network import Network

Menu = list[tuple[str, str]]

FIRST_UPDATE_IDS = 100_000_000, 900_000_000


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

    def __init__(self, network: Network, id: int, name: str, username: str, owner: Account | None) -> None:
        super().__init__(id, name, username)
        self._network = network
        self.owner = owner
        self.manager: Bot | None = None
        self.can_manage_bots = False
        self.deleted = False
        self.token = self._new_token()
        self.cut_off = False
        """The token was revoked, and nobody has asked for updates with the new one."""
        self.updates = UpdateQueue(network.agenda.now, network.random.randrange(*FIRST_UPDATE_IDS))
        self.webhook: Webhook | None = None
        self.contacts: defaultdict[int, Contact] = defaultdict(Contact)
        self.history: defaultdict[int, list[Message]] = defaultdict(list)
        self.queries: dict[str, CallbackQuery] = {}
        self.menus: dict[tuple[Scope, str], Menu] = {}
        self.files = Files(salt=f"{id}/" if network.bots else "")
        self.flood = FloodLimit()
        self.till = Till(network)
        self._message_ids = count(1)

    def accepts(self, token: str) -> bool:
        return token == self.token and not self.deleted

    def revoke_token(self, *, tell_manager: bool = True) -> str:
        """Issue a new token, as /revoke does in @BotFather, and return it."""
        self.require_existence()
        self.token, self.cut_off = self._new_token(), True
        self.updates.refuse_poll(Unauthorized())
        if not self._network.token_switches.webhook_survives_revocation:
            self.webhook = None
        if tell_manager:
            self.announce_to_manager()
        return self.token

    def delete(self) -> None:
        """Like a deleted account, it stays in its chats, and nobody is told."""
        self.deleted, self.webhook = True, None
        self.updates.refuse_poll(Unauthorized())
        self.updates.drop_all()

    def require_existence(self) -> None:
        if self.deleted:
            raise NotPossible(f"@{self.username} has been deleted")

    def announce_to_manager(self) -> None:
        if self.manager and self.owner:
            self.manager.updates.emit("managed_bot", {"user": self.owner.to_json(), "bot": self.to_json()})

    def meet(self, *accounts: Account) -> None:
        for account in accounts:
            self.contacts[account.id].known = True

    def record(self, chat: Json, sender: Account, content: Formatted) -> Message:
        message = Message(next(self._message_ids), self._network.agenda.now(), chat, sender, self, content)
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

    def _new_token(self) -> str:
        return f"{self.id}:{self._network.random_code(35)}"
