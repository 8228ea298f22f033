"""What whoever collects the money says about one membership. Nothing here names a provider."""

from collections.abc import Container
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, auto
from functools import cached_property

from billing.rules.declines import DeclineClass
from billing.rules.money import Money


@dataclass(frozen=True)
class Card:
    """Or a bank account."""

    id: str
    brand: str
    last4: str
    fingerprint: str
    """The same for one physical card, however many times it is saved."""
    expires_at: datetime | None = None
    debit: bool = False

    @cached_property
    def edition(self) -> str:
        """The network can reissue a card under the same id, and what the old one answered then no longer counts."""
        return f"{self.id}:{self.last4}:{self.expires_at and self.expires_at.date()}"

    def is_same_as(self, other: "Card | None") -> bool:
        return other is not None and other.fingerprint == self.fingerprint

    def expires_by(self, moment: datetime) -> bool:
        return self.expires_at is not None and self.expires_at <= moment


class Phase(Enum):
    STARTING = auto()
    """A checkout that has not been paid."""
    RUNNING = auto()
    PAUSED = auto()
    """Paused for want of payment."""
    DROPPED = auto()
    """Ended for want of payment, by the collector or by us."""
    CANCELLED = auto()
    """Ended because somebody chose to."""


@dataclass(frozen=True)
class Subscription:
    id: str
    phase: Phase
    price_id: str
    renews_at: datetime
    ending: bool = False
    """It will stop instead of renewing."""
    ended_at: datetime | None = None
    card: Card | None = None
    takes_debits: bool = False

    @property
    def live(self) -> bool:
        return self.phase in (Phase.RUNNING, Phase.PAUSED)


class InvoiceState(Enum):
    DRAFT = auto()
    OPEN = auto()
    PROCESSING = auto()
    UNPAYABLE = auto()
    """Still owed, but the collector takes no more attempts on it."""
    PAID = auto()
    FORGIVEN = auto()
    REVERSED = auto()
    """Paid by a bank debit that was later taken back."""
    VOID = auto()


@dataclass(frozen=True)
class Decline:
    kind: DeclineClass
    at: datetime
    edition: str | None
    """Of the card that was declined."""


@dataclass(frozen=True)
class Invoice:
    id: str
    subscription_id: str
    state: InvoiceState
    renewal: bool
    price: Money
    period_start: datetime
    period_end: datetime
    issued_at: datetime | None = None
    first_failed_at: datetime | None = None
    decline: Decline | None = None
    """The latest one."""
    automatic: bool = False
    """The collector means to charge it by itself."""
    next_attempt_at: datetime | None = None
    collector_attempts: int = 0
    """Its place in the collector's schedule, which counts the attempts that it skipped and none of ours."""
    by_debit: bool = False
    """Its latest payment is a bank debit."""
    obstacle: str | None = None
    """Why the collector cannot issue it."""

    @property
    def settled(self) -> bool:
        return self.state in (InvoiceState.PAID, InvoiceState.FORGIVEN)

    @property
    def owed(self) -> bool:
        return not self.settled and self.state not in (InvoiceState.VOID, InvoiceState.REVERSED)


@dataclass(frozen=True)
class Ledger:
    """Subscriptions and invoices, oldest first."""

    subscriptions: tuple[Subscription, ...] = ()
    invoices: tuple[Invoice, ...] = ()

    def invoice(self, invoice_id: str | None) -> Invoice | None:
        return next((invoice for invoice in self.invoices if invoice.id == invoice_id), None)

    def invoices_of(self, subscription: Subscription) -> list[Invoice]:
        return [invoice for invoice in self.invoices if invoice.subscription_id == subscription.id]

    def failed_to_start(self, subscription: Subscription) -> bool:
        return any(not each.renewal and each.state is InvoiceState.VOID for each in self.invoices_of(subscription))

    def never_paid(self, subscription: Subscription) -> bool:
        return {invoice.state for invoice in self.invoices_of(subscription)} == {InvoiceState.VOID}

    def bought_through(self, subscription: Subscription, without: Container[str] = ()) -> datetime | None:
        """A reversed payment takes back its period, even if later ones stand."""
        invoices = [invoice for invoice in self.invoices_of(subscription) if invoice.id not in without]
        taken_back = [invoice for invoice in invoices if invoice.state is InvoiceState.REVERSED]
        end = max(
            (invoice.period_end for invoice in invoices if invoice.settled or invoice in taken_back), default=None
        )
        return end and end - sum((invoice.period_end - invoice.period_start for invoice in taken_back), timedelta())
