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
    from billing.adopting.values import AdopteeView, AdoptionView
    from billing.figures.values import Figures
    from billing.messages.alert_views import GroupView
    from billing.platform.values import CreatorView
    from billing.rehearsal.values import Report
    from billing.storefront.values import Enclosures
    from billing.views import AlertView, MembershipView, NoticeView, Profile


class TryLater(Exception):
    """A service gave no usable answer. Due work backs off, and a person is asked to try again."""

    def __init__(self, why: str, *, after: timedelta | None = None) -> None:
        super().__init__(why)
        self.after = after


class KeyRejected(TryLater):
    pass


class AccountLost(TryLater):
    """The collector no longer lets us into this creator's account."""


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


@dataclass(frozen=True)
class Heads:
    total: int
    admin_ids: list[int]
    """Bots among them, ours too."""


class Door(Protocol):
    """A bot's hold on its chats. Chats and users are named by their Telegram ids."""

    async def inspect(self, chat_id: int) -> ChatInfo | Refused: ...
    async def is_run_by(self, chat_id: int, user_id: int) -> bool: ...
    async def presence(self, chat_id: int, user_id: int) -> Presence | Refused: ...
    async def is_exempt(self, chat_id: int, user_id: int) -> bool | Refused: ...
    async def count_heads(self, chat_id: int) -> Heads | Refused: ...
    async def ban(self, chat_id: int, user_id: int) -> Refused | None: ...
    async def unban(self, chat_id: int, user_id: int) -> Refused | None: ...
    async def approve(self, chat_id: int, user_id: int) -> Refused | None: ...
    async def invite_link(self, chat_id: int, user_id: int) -> str | Refused: ...


class Messenger(Protocol):
    """A bot, writing to buyers."""

    async def send_notice(self, notice: NoticeView) -> Refused | None: ...


class Office(Messenger, Protocol):
    """The shared bot, writing to a creator's team or to the operators. It is the one that they have all started."""

    async def show_alert(self, alert: AlertView | GroupView, to: Profile, message_id: int | None) -> int | Refused:
        """Send the alert, or rewrite the message that carried it, and give that message's id."""

    async def withdraw_alert(self, to: Profile, message_id: int) -> Refused | None:
        """A newer message has taken this one's place."""

    async def send_digest(self, figures: Figures, to: Profile) -> Refused | None: ...
    async def remind_of_watching(self, watched: int, unpaid: int, to: Profile) -> Refused | None: ...

    async def tell_of_adoption(self, adoption: AdoptionView, to: Profile) -> Refused | None:
        """Its preview, or its report."""

    async def tell_of_adoptee(self, adoptee: AdopteeView, to: Profile) -> Refused | None:
        """A later sale that needs claiming, or a duplicate."""

    async def tell_of_rehearsal(self, report: Report, to: Profile) -> Refused | None: ...
    async def tell_of_account(self, creator: CreatorView, to: Profile, *, as_operator: bool) -> Refused | None: ...

    async def see_off(self, creator: CreatorView, to: Profile) -> Refused | None:
        """With their export."""


class Mailer(Protocol):
    async def send_notice(self, notice: NoticeView, to: str, links: Enclosures, *, undelivered: bool) -> bool:
        """Says whether the mail server took it. `undelivered` is for one that Telegram refused."""

    def calls_for_a_card(self, notice: NoticeView) -> bool:
        """Whether it has a button to a card page, where its offer takes cards in Telegram."""

    async def send_links(self, membership: MembershipView, to: str, links: Enclosures) -> bool: ...

    async def send_code(self, code: str, offer_name: str, to: str, language: str) -> bool: ...


@dataclass(frozen=True)
class Adopted:
    subscription_id: str
    price_id: str
    at: datetime


@dataclass(frozen=True)
class Account:
    """One membership, as the collector knows it."""

    customer_id: str
    product_id: str
    labels: dict[str, str]
    clawback_hints: tuple[str, ...] = ()
    """What a refund or a dispute has been heard of. With none, the charges need not be read."""
    adopted: Adopted | None = None
    """With one, the customer is not ours, and may have bought other things, or the same for other people."""
    in_full: bool = False
    """Every invoice is read, and not only the latest."""


@dataclass(frozen=True)
class BrowserStep:
    """What the buyer's browser must confirm with the collector."""

    kind: Literal["pay", "save", "authenticate"]
    secret: str
    card_id: str | None = None
    takes_debits: bool = False
    declined: bool = False
    """A card has already been tried with it, and refused."""


@dataclass(frozen=True)
class Event:
    """Where to look. An event never says what is true."""

    id: str
    customer_id: str | None = None
    charge_id: str | None = None
    """For a refund or a dispute."""
    heads_up: bool = False
    """It says only that a renewal is about to be charged."""
    payment: bool = False
    """It says that someone has paid or given a card, so they may be waiting."""
    price_ids: tuple[str, ...] = ()
    """Those that a subscription holds, which tell whether an unknown customer is worth a look."""
    kind: str = ""
    test_clock_id: str | None = None
    account: str = ""
    """The connected account that it comes from, which alone says whose it is."""
    live: bool = False
    about_account: bool = False


@dataclass(frozen=True)
class Marked:
    """A customer with a subscription or a single payment that says that this installation made it."""

    customer_id: str
    name: str
    offer_code: str
    telegram_id: int
    """Its placeholder's, if it began on the web."""
    shared: bool
    """We sold to a customer that we did not create."""
    email: str
    language: str


@dataclass(frozen=True)
class Clawback:
    """A charge that has had a refund or a dispute, whatever came of it."""

    customer_id: str
    charge_id: str


class Collector(Protocol):
    """Whoever takes the money. A `key` makes a call safe to repeat."""

    async def read(self, account: Account) -> Ledger: ...
    async def perform(self, account: Account, action: Action, key: str) -> Outcome: ...
    async def create_customer(self, name: str, labels: dict[str, str], language: str = "") -> str: ...
    async def has_deleted(self, customer_id: str) -> bool: ...
    async def payment_step(self, invoice_id: str, card_id: str | None = None) -> BrowserStep: ...
    async def set_email(self, account: Account, email: str) -> None: ...
    async def forget(self, account: Account) -> None:
        """Remove the buyer's name, email address and saved cards. The payments stay."""

    async def name_claimant(self, account: Account, name: str, placeholder_id: int) -> None:
        """Give the account's labels to what was bought under the placeholder's."""

    async def claimant_of(self, account: Account) -> tuple[int, str] | None:
        """Their Telegram id and name, if it has been given any."""

    async def register_domain(self, domain: str) -> Refused | None: ...

    async def customer_of(self, charge_id: str) -> str | None: ...
    def form_options(self, debit_currency: str | None) -> dict[str, object]: ...
    async def start_card_setup(self, account: Account, debit_currency: str | None) -> str: ...
    async def card_setup(self, setup_id: str) -> BrowserStep | Card | None:
        """The step that is still to do, or the saved card, or nothing if the setup is dead."""

    async def cancel_card_setup(self, setup_id: str) -> None:
        """Unless it is too late."""

    async def create_product(self, name: str, labels: dict[str, str]) -> str: ...
    async def rename_product(self, product_id: str, name: str) -> None: ...
    async def create_price(
        self, product_id: str, price: Money, interval: Interval | None, labels: dict[str, str]
    ) -> str:
        """With no interval it is for a single payment."""

    async def create_coupon(self, name: str, off: Money | int, labels: dict[str, str]) -> str:
        """An amount or a percentage off a subscription's first payment."""

    def marked(self, installation_id: str, since: datetime | None) -> AsyncIterator[Marked]: ...
    def clawbacks(self, since: datetime | None) -> AsyncIterator[Clawback]: ...
    def events_since(self, moment: datetime) -> AsyncIterator[Event]: ...
