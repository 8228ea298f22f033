"""What we remember about a membership between one decision and the next, and the facts that a decision takes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum, auto

from billing.rules.actions import Attempt, Cause
from billing.rules.declines import DeclineClass
from billing.rules.ledger import Card, Ledger
from billing.rules.money import Interval, Money
from billing.rules.policy import Policy


class Standing(StrEnum):
    PENDING = auto()
    CLEARING = auto()
    """Let in on trust, while a first bank debit clears."""
    PAID = auto()
    GRACE = auto()
    LAPSED = auto()
    """Access is lost, but we are still collecting."""
    ENDED = auto()

    @property
    def entitles(self) -> bool:
        return self in ENTITLED


ENTITLED = Standing.CLEARING, Standing.PAID, Standing.GRACE


class Ending(StrEnum):
    """How a recovery closed and, for the last two, why a membership ended."""

    RECOVERED = auto()
    UNPAID = auto()
    CANCELLED = auto()


class Wish(StrEnum):
    """What the member asked for, kept until the collector shows it."""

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
    pending: bool = False
    """A bank debit is on its way."""
    card: Card | None = None
    backup: Card | None = None
    """One that the member agreed to keep for when the other fails."""
    wish: Wish | None = None
    wished_at: datetime | None = None
    renewal_held: bool = False
    """We stopped the renewal because of a moderator's ban, and restore it if the ban is lifted."""
    recovery: Recovery | None = None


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
    asked_to_renew: bool = False
    """They gave it in order to take up a cancelled membership."""
    outages: tuple[Outage, ...] = ()
    barred: bool = False
    """A moderator has banned the member from one of the offer's chats."""
    can_admit: bool = True
    on_hold: bool = False
    locked_out_since: datetime | None = None
    interval: Interval = Interval.MONTH
    debits: Debits = Debits.OFF
