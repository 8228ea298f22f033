"""What whoever collects the money says about one membership. Nothing here names a provider."""

from collections.abc import Container
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import Enum, StrEnum, auto
from functools import cached_property
from itertools import takewhile

from billing.rules.declines import DeclineClass
from billing.rules.fees import Fee
from billing.rules.money import Interval, Money

FOREVER = datetime(2200, 1, 1, tzinfo=UTC)
"""Where a lifetime ends."""
BEYOND_A_RACE = timedelta(hours=1)
"""Of two things that are further apart than this, the later was done knowing of the earlier."""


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
    created_at: datetime | None = None
    promo: str | None = None
    ours: bool = False
    """It was made through our pages."""
    trial_ends_at: datetime | None = None
    """Of the free trial that we gave with it."""
    price: Money | None = None
    interval: Interval | None = None
    """None for one that we do not sell by."""
    adopted_at: datetime | None = None
    """Given for one that the creator sold before, or without us."""
    followed: bool = False
    """It is billed by invoice or with something that is not ours, or the creator has paused it. We only read it."""
    adjusted: bool = False
    """It has a discount, a tax or a quantity that we did not give it, so its price does not say what it costs."""
    fee: Fee | None = None
    from_balance: bool = False
    """It is paid from a balance that the member keeps, on dates of its own. We can stop it, and nothing else."""
    failed_at: datetime | None = None
    """For such a one, which leaves no invoice when it fails to renew."""

    @property
    def live(self) -> bool:
        return self.phase in (Phase.RUNNING, Phase.PAUSED)

    @property
    def could_renew(self) -> bool:
        """One that is followed could even when it is set to end, since that is not in our hands."""
        return (self.live or self.phase is Phase.STARTING) and (self.followed or not self.ending)

    def sold_knowing(self, moment: datetime) -> bool:
        """We sold it well after that moment, and so for a reason, even if a restore has since lost the reason."""
        return self.ours and self.created_at is not None and self.created_at > moment + BEYOND_A_RACE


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


class Basis(StrEnum):
    """What a period rests on."""

    SUBSCRIPTION = auto()
    PASS = auto()
    LIFETIME = auto()
    GIFT = auto()
    OUTSIDE = auto()
    """Paid to the creator directly."""


OUR_OWN = Basis.GIFT, Basis.OUTSIDE
"""No collector sold these, so our record of them is the only one."""


class DisputeState(StrEnum):
    INQUIRY = auto()
    OPEN = auto()
    WON = auto()
    """Or an inquiry that came to nothing."""
    LOST = auto()


@dataclass(frozen=True)
class Dispute:
    """Of a card payment. A debit that is taken back leaves nothing to argue."""

    id: str
    state: DisputeState
    amount: Money
    reason: str
    opened_at: datetime
    answer_by: datetime | None


@dataclass(frozen=True)
class Invoice:
    """A period and its price. A gift and an outside payment are settled ones, from our own records."""

    id: str
    subscription_id: str | None
    state: InvoiceState
    renewal: bool
    price: Money
    period_start: datetime
    period_end: datetime
    issued_at: datetime | None = None
    due_at: datetime | None = None
    """For one that is sent, and not charged."""
    paid_at: datetime | None = None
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
    basis: Basis = Basis.SUBSCRIPTION
    price_id: str | None = None
    deferral: bool = False
    """It buys nothing. It only puts the next charge off, until time that is already held runs out."""
    collected: bool = False
    """The collector took the money, as opposed to being told that it was paid."""
    refunded_minor: int = 0
    dispute: Dispute | None = None
    taken_back_at: datetime | None = None
    """When it was refunded in full, or disputed by someone who went on to win."""
    receipt_url: str | None = None
    fee_minor: int = 0
    """What the platform took of it."""
    fee_returned_minor: int = 0
    from_balance: bool = False
    """Its days were put after the time that was already held."""

    @property
    def settled(self) -> bool:
        return self.state in (InvoiceState.PAID, InvoiceState.FORGIVEN)

    @property
    def settled_at(self) -> datetime:
        return self.paid_at or self.period_start

    @property
    def billed_at(self) -> datetime:
        """For a renewal: when its collector began the period."""
        return self.settled_at if self.from_balance else self.period_start

    @property
    def endless(self) -> bool:
        return self.period_end == FOREVER

    @property
    def refundable(self) -> bool:
        contested = self.dispute is not None and self.dispute.state is DisputeState.OPEN
        return self.collected and self.state is InvoiceState.PAID and self.taken_back_at is None and not contested

    @property
    def revoked(self) -> bool:
        """Taken back while it still had time to run."""
        return self.taken_back_at is not None and self.taken_back_at < self.period_end

    @property
    def owed(self) -> bool:
        return not self.settled and self.state not in (InvoiceState.VOID, InvoiceState.REVERSED)


@dataclass(frozen=True)
class Ledger:
    """Subscriptions and invoices, oldest first."""

    subscriptions: tuple[Subscription, ...] = ()
    invoices: tuple[Invoice, ...] = ()

    def __add__(self, later: "Ledger") -> "Ledger":
        return Ledger(self.subscriptions + later.subscriptions, self.invoices + later.invoices)

    def invoice(self, invoice_id: str | None) -> Invoice | None:
        return next((invoice for invoice in self.invoices if invoice.id == invoice_id), None)

    def subscription(self, subscription_id: str | None) -> Subscription | None:
        return next((each for each in self.subscriptions if each.id == subscription_id), None)

    @cached_property
    def settled(self) -> list[Invoice]:
        return [each for each in self.invoices if each.settled]

    @cached_property
    def purchases(self) -> list[Invoice]:
        """The invoices that bought time or gave it, in the order in which they were settled."""
        return sorted((each for each in self.settled if not each.deferral), key=lambda each: each.settled_at)

    @property
    def processing(self) -> list[Invoice]:
        return [each for each in self.invoices if each.state is InvoiceState.PROCESSING]

    @property
    def left_to_pay(self) -> list[Invoice]:
        """The invoices that someone could pay now, of those that are ours to void."""
        owed = (each for each in self.invoices if each.owed and each.state is not InvoiceState.DRAFT)
        return [each for each in owed if not self.only_follows(each.subscription_id)]

    @property
    def live_followed(self) -> list[Subscription]:
        return [each for each in self.subscriptions if each.live and each.followed]

    def only_follows(self, subscription_id: str | None) -> bool:
        return any(each.followed for each in self.subscriptions if each.id == subscription_id)

    def invoices_of(self, subscription: Subscription | None) -> list[Invoice]:
        return [each for each in self.invoices if each.subscription_id == subscription.id] if subscription else []

    def is_first_payment(self, invoice: Invoice) -> bool:
        """Or would be, if it were paid. A renewal can be, when a debit that was slower than the plan has failed."""
        before = takewhile(lambda each: each.id != invoice.id, self.invoices)
        return not (invoice.renewal and any(e.settled for e in before if e.subscription_id == invoice.subscription_id))

    def failed_to_start(self, subscription: Subscription) -> bool:
        return any(not each.renewal and each.state is InvoiceState.VOID for each in self.invoices_of(subscription))

    def bought_through(self, subscription: Subscription, without: Container[str] = ()) -> datetime | None:
        """A reversed payment takes back its period, even if later ones stand."""
        invoices = [invoice for invoice in self.invoices_of(subscription) if invoice.id not in without]
        taken_back = [invoice for invoice in invoices if invoice.state is InvoiceState.REVERSED]
        end = max(
            (invoice.period_end for invoice in invoices if invoice.settled or invoice in taken_back), default=None
        )
        return end and end - sum((invoice.period_end - invoice.period_start for invoice in taken_back), timedelta())
