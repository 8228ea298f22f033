"""What whoever collects the money says about one membership. Nothing here names a provider."""

from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto

from billing.rules.declines import DeclineClass
from billing.rules.money import Money


@dataclass(frozen=True)
class Card:
    id: str
    brand: str
    last4: str
    fingerprint: str
    """The same for one physical card, however many times it is saved."""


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
    VOID = auto()


@dataclass(frozen=True)
class Decline:
    kind: DeclineClass
    at: datetime
    card_id: str | None


@dataclass(frozen=True)
class Invoice:
    id: str
    subscription_id: str
    state: InvoiceState
    renewal: bool
    price: Money
    period_start: datetime
    period_end: datetime
    first_failed_at: datetime | None = None
    decline: Decline | None = None
    """The latest one."""
    automatic: bool = False
    """The collector means to charge it by itself."""
    collector_attempts: int = 0

    @property
    def settled(self) -> bool:
        return self.state in (InvoiceState.PAID, InvoiceState.FORGIVEN)

    @property
    def owed(self) -> bool:
        return not self.settled and self.state is not InvoiceState.VOID


@dataclass(frozen=True)
class Ledger:
    """Subscriptions and invoices, oldest first."""

    subscriptions: tuple[Subscription, ...] = ()
    invoices: tuple[Invoice, ...] = ()

    def invoice(self, invoice_id: str | None) -> Invoice | None:
        return next((invoice for invoice in self.invoices if invoice.id == invoice_id), None)

    def invoices_of(self, subscription: Subscription) -> list[Invoice]:
        return [invoice for invoice in self.invoices if invoice.subscription_id == subscription.id]

    def bought_through(self, subscription: Subscription) -> datetime | None:
        return max((invoice.period_end for invoice in self.invoices_of(subscription) if invoice.settled), default=None)
