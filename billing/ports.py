"""What billing needs from the outside world. A refusal comes back as a value; only silence raises."""

from __future__ import annotations

from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum, auto
from typing import TYPE_CHECKING, Literal, Protocol

from billing.rules.actions import Action, Outcome
from billing.rules.ledger import Card, Ledger
from billing.rules.money import Interval, Money
from billing.rules.seats import Presence

if TYPE_CHECKING:
    from billing.views import AlertView, NoticeView


class TryLater(Exception):
    """A service gave no usable answer. Due work backs off, and a person is asked to try again."""

    def __init__(self, why: str, *, after: timedelta | None = None) -> None:
        super().__init__(why)
        self.after = after


class KeyRejected(TryLater):
    pass


class Clock(Protocol):
    def now(self) -> datetime: ...
    async def sleep(self, seconds: float) -> None: ...


class Reason(StrEnum):
    """Why Telegram would not do something."""

    NO_INVITE_RIGHT = auto()
    NO_BAN_RIGHT = auto()
    BOT_NOT_ADMIN = auto()
    IS_ADMIN = auto()
    TOO_MANY_CHATS = auto()
    NO_REQUEST = auto()
    BLOCKED = auto()
    NEVER_STARTED = auto()
    ACCOUNT_DELETED = auto()
    OTHER = auto()


@dataclass(frozen=True)
class Refused:
    reason: Reason
    detail: str = ""


@dataclass(frozen=True)
class ChatInfo:
    title: str
    is_channel: bool
    is_basic_group: bool
    is_public: bool
    can_invite: bool
    can_ban: bool
    discussion_id: int | None


class Door(Protocol):
    """A bot's hold on its chats. Chats and users are named by their Telegram ids."""

    async def inspect(self, chat_id: int) -> ChatInfo | Refused: ...
    async def is_run_by(self, chat_id: int, user_id: int) -> bool: ...
    async def presence(self, chat_id: int, user_id: int) -> Presence | Refused: ...
    async def ban(self, chat_id: int, user_id: int) -> Refused | None: ...
    async def unban(self, chat_id: int, user_id: int) -> Refused | None: ...
    async def approve(self, chat_id: int, user_id: int) -> Refused | None: ...
    async def invite_link(self, chat_id: int, user_id: int) -> str | Refused: ...


class Messenger(Protocol):
    async def send_notice(self, notice: NoticeView) -> Refused | None: ...

    async def show_alert(self, alert: AlertView, to: int, language: str, message_id: int | None) -> int | Refused:
        """Send the alert, or rewrite the message that carried it, and give that message's id."""


class Mailer(Protocol):
    async def send_notice(self, notice: NoticeView, to: str, repair_link: str | None) -> bool:
        """Says whether the mail server took it."""


@dataclass(frozen=True)
class Account:
    """One membership, as the collector knows it."""

    customer_id: str
    product_id: str
    labels: dict[str, str]


@dataclass(frozen=True)
class BrowserStep:
    """What the buyer's browser must confirm with the collector."""

    kind: Literal["pay", "save", "authenticate"]
    secret: str
    card_id: str | None = None
    takes_debits: bool = False


@dataclass(frozen=True)
class Event:
    """Where to look. An event never says what is true."""

    id: str
    customer_id: str | None = None
    charge_id: str | None = None
    """A dispute names no customer."""
    heads_up: bool = False
    """It says only that a renewal is about to be charged."""
    payment: bool = False
    """It says that someone has paid or given a card, so they may be waiting."""


@dataclass(frozen=True)
class Marked:
    """A subscription that says that this installation made it."""

    customer_id: str
    name: str
    offer_code: str
    telegram_id: int


class Collector(Protocol):
    """Whoever takes the money. A `key` makes a call safe to repeat."""

    async def read(self, account: Account) -> Ledger: ...
    async def perform(self, account: Account, action: Action, key: str) -> Outcome: ...
    async def create_customer(self, name: str, labels: dict[str, str]) -> str: ...
    async def payment_step(self, invoice_id: str, card_id: str | None = None) -> BrowserStep: ...
    async def set_email(self, account: Account, email: str) -> None: ...
    async def customer_of(self, charge_id: str) -> str | None: ...
    def form_options(self, debit_currency: str | None) -> dict[str, object]: ...
    async def start_card_setup(self, account: Account, debit_currency: str | None) -> str: ...
    async def card_setup(self, setup_id: str) -> BrowserStep | Card | None:
        """The step that is still to do, or the saved card, or nothing if the setup is dead."""

    async def create_product(self, name: str, labels: dict[str, str]) -> str: ...
    async def rename_product(self, product_id: str, name: str) -> None: ...
    async def create_price(self, product_id: str, price: Money, interval: Interval, labels: dict[str, str]) -> str: ...
    def marked(self, installation_id: str, since: datetime | None) -> AsyncIterator[Marked]: ...
    def events_since(self, moment: datetime) -> AsyncIterator[Event]: ...
