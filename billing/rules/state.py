"""What we remember about a membership between one decision and the next, and the facts that a decision takes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum, auto

from billing.rules.actions import Attempt, Cause, Subscribe
from billing.rules.declines import DeclineClass
from billing.rules.ledger import FOREVER, Basis, Card, Dispute, Ledger
from billing.rules.money import Interval, Money
from billing.rules.policy import Policy


class Standing(StrEnum):
    PENDING = auto()
    CLEARING = auto()
    """Let in on trust, while a first bank debit clears."""
    TRIAL = auto()
    PAID = auto()
    GRACE = auto()
    LAPSED = auto()
    """Access is lost, but we are still collecting."""
    ENDED = auto()

    @property
    def entitles(self) -> bool:
        return self in ENTITLED

    @property
    def is_lost(self) -> bool:
        """They had access, and have it no longer."""
        return self in (Standing.LAPSED, Standing.ENDED)

    @property
    def owes_nothing(self) -> bool:
        """They hold time that has yet to run out, whether it was bought, given or is on trial."""
        return self in (Standing.TRIAL, Standing.PAID)


ENTITLED = Standing.CLEARING, Standing.TRIAL, Standing.PAID, Standing.GRACE


class Ending(StrEnum):
    """Why a membership ends. A recovery closes as one of the first three."""

    RECOVERED = auto()
    UNPAID = auto()
    CANCELLED = auto()
    BY_CREATOR = auto()
    EXPIRED = auto()
    """A pass or a gift."""
    REFUNDED = auto()
    DISPUTED = auto()


class Wish(StrEnum):
    """What the member or the creator asked for, kept until the collector shows it."""

    CANCEL = auto()
    KEEP = auto()


class Debits(StrEnum):
    """Whether an offer takes bank debits, and when a first one lets its buyer in."""

    OFF = auto()
    ONCE_CLEARED = auto()
    AT_ONCE = auto()


@dataclass(frozen=True)
class Retry:
    at: datetime
    cause: Cause


@dataclass(frozen=True)
class Recovery:
    unpaid_since: datetime
    """The end of the paid time."""
    started_at: datetime
    """It tells one recovery from the next."""
    policy: Policy
    """As it stood at the start, since those are the terms that the member was told."""
    grace_cap_at: datetime
    collection_ends_at: datetime
    invoice_id: str | None = None
    owed: Money | None = None
    decline: DeclineClass = DeclineClass.NO_NEWS
    """Why the present card failed."""
    declines: Mapping[str, DeclineClass] = field(default_factory=dict)
    """The same for every card tried, by its edition."""
    afresh_at: datetime | None = None
    """When the card was last replaced."""
    retry: Retry | None = None
    collector_retry_at: datetime | None = None
    collector_attempts: int = 0
    """How many of them we have seen fail."""
    extended_until: datetime | None = None
    """Grace beyond the policy's least. It was promised, so it never shrinks."""
    time_asked_at: datetime | None = None
    given_until: datetime | None = None
    told_at: datetime | None = None
    """When the member was last asked to pay."""
    warned_at: datetime | None = None
    """When the last warning was delivered, or an alert said that it could not be."""
    locked_out: timedelta = timedelta()
    ending: Ending | None = None
    cause: Cause | None = None
    collected: Money | None = None
    closed_at: datetime | None = None


@dataclass(frozen=True)
class State:
    standing: Standing = Standing.PENDING
    end_reason: Ending | None = None
    paid_through: datetime | None = None
    credited_until: datetime | None = None
    """Paid time that no invoice shows: the days given back after a lock-out."""
    access_until: datetime | None = None
    renews: bool = False
    resumable: bool = False
    """It is cancelled, and that can still be undone without a new subscription."""
    debit_pending: bool = False
    """A bank debit is on its way."""
    card: Card | None = None
    backup: Card | None = None
    """One that the member agreed to keep for when the other fails."""
    wish: Wish | None = None
    wished_at: datetime | None = None
    wished_by_creator: bool = False
    wanted_price_id: str | None = None
    """A change of plan, kept until the collector shows it."""
    basis: Basis = Basis.SUBSCRIPTION
    dispute: Dispute | None = None
    """One that awaits the creator's answer or the bank's."""
    forfeited: tuple[str, ...] = ()
    """The invoices whose remaining time was taken away, and the subscriptions that lost their place in a claim."""
    unwanted: tuple[str, ...] = ()
    """The invoices that were on their way, open or owed back at such an ending. What is paid on them goes back."""
    renewal_held: bool = False
    """We stopped the renewal because of a moderator's ban or for want of a claim, and restore it afterwards."""
    unclaimed: bool = False
    """It was begun on the web, and no Telegram account has claimed it."""
    imported: bool = False
    """They came by a list, so although they pay outside they are invited to subscribe."""
    followed: bool = False
    """They have a subscription that we only read."""
    bills_on: bool = False
    """Their subscription should stop, and we leave it running because it is followed or watched."""
    own_price: Money | None = None
    """What they last paid, where their plan does not say: an adopted subscription's cost, or a price in Stars."""
    from_balance: bool = False
    balance_due_at: datetime | None = None
    """When their balance is next drawn on. That can be before the paid time ends, and is never once it has failed."""
    recovery: Recovery | None = None

    @property
    def endless(self) -> bool:
        return self.paid_through == FOREVER


@dataclass(frozen=True)
class Outage:
    started_at: datetime
    ended_at: datetime


@dataclass(frozen=True)
class Facts:
    state: State
    ledger: Ledger
    attempts: tuple[Attempt, ...] = ()
    saved_card: Card | None = None
    """A card that the member has just given us."""
    order: Subscribe | None = None
    """The subscription that they gave it for, which costs nothing today."""
    had_trial: bool = False
    outages: tuple[Outage, ...] = ()
    barred: bool = False
    """A moderator or the creator has banned the member from one of the offer's chats."""
    can_admit: bool = True
    on_hold: bool = False
    locked_out_since: datetime | None = None
    interval: Interval = Interval.MONTH
    debits: Debits = Debits.OFF
    shared_customer: bool = False
    """We did not create the customer, so a card can be given only to a subscription."""
    watching: bool = False
    live_since: datetime | None = None
    """For a membership that was moved in. No grace starts before it."""

    @property
    def holds_renewal(self) -> bool:
        """Nobody could use the time that it would buy."""
        return self.barred or self.state.unclaimed
