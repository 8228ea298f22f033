"""The terms on which a failed renewal is handled."""

from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum, auto
from itertools import pairwise

from billing.rules.money import Interval

RENEWAL_MARGIN = timedelta(hours=24)
"""Collection stops this long before the next renewal, so that two invoices are never owed at once."""
WARNING = timedelta(hours=24)
MOST_ATTEMPTS = 15
"""On one renewal, the collector's and ours together. Past it, the card networks block and fine."""
REST = timedelta(hours=1)
"""The least time between any decline and an attempt of ours."""
LONGEST_WINDOW = timedelta(days=60)
LONGEST_PRICE_HOLD = timedelta(days=365)


class PolicyKind(StrEnum):
    WEAVE = auto()
    """The collector retries, and we fill the gaps that it leaves."""
    FIXED = auto()
    """We retry on our own clock, and the collector does not."""
    STRIPE = auto()
    """Only the collector retries, and access lasts while it does."""


@dataclass(frozen=True)
class Policy:
    kind: PolicyKind
    grace: timedelta
    """The least that a member gets."""
    retries: tuple[timedelta, ...] = ()
    """For a fixed policy: when we try the card again, counted from the first failure."""
    collection_window: timedelta = timedelta(days=30)
    price_hold: timedelta = timedelta(days=60)
    """How long after their paid time a member lost to a payment can return at their old price."""

    @property
    def warning(self) -> timedelta:
        return min(WARNING, self.grace)

    def window_on(self, interval: Interval) -> timedelta:
        return min(self.collection_window, interval.shortest - RENEWAL_MARGIN)

    def grace_on(self, interval: Interval) -> timedelta:
        """The grace that a buyer of such a plan can count on."""
        return min(self.grace, self.window_on(interval))


def _fixed(grace_hours: int, *retry_hours: int) -> Policy:
    return Policy(PolicyKind.FIXED, timedelta(hours=grace_hours), tuple(timedelta(hours=at) for at in retry_hours))


WEAVE = Policy(PolicyKind.WEAVE, grace=timedelta(days=7))
STRIPE = Policy(PolicyKind.STRIPE, grace=timedelta(hours=48))
FIXED = _fixed(96, 24, 48, 72)
FIXED_PRESETS = FIXED, _fixed(72, 24, 48, 72), _fixed(48, 12, 24, 36, 48)
DEFAULTS = {policy.kind: policy for policy in (WEAVE, FIXED, STRIPE)}


@dataclass(frozen=True)
class Policies:
    """An offer's. Weekly and quarterly plans follow the monthly one."""

    monthly: Policy = WEAVE
    yearly: Policy = WEAVE

    def on(self, interval: Interval | None) -> Policy:
        return self.yearly if interval is Interval.YEAR else self.monthly


class Contradiction(StrEnum):
    GRACE_TOO_SHORT = auto()
    GRACE_OUTLASTS_COLLECTION = auto()
    RETRIES_TOO_CLOSE = auto()
    RETRY_AFTER_COLLECTION = auto()
    TOO_MANY_RETRIES = auto()
    WINDOW_TOO_LONG = auto()
    PRICE_HOLD_TOO_SHORT = auto()
    PRICE_HOLD_TOO_LONG = auto()


def contradiction_in(policy: Policy, interval: Interval) -> Contradiction | None:
    window, times = policy.window_on(interval), (timedelta(), *policy.retries)
    found = {
        Contradiction.GRACE_TOO_SHORT: policy.grace < timedelta(hours=1),
        Contradiction.WINDOW_TOO_LONG: policy.collection_window > LONGEST_WINDOW,
        Contradiction.GRACE_OUTLASTS_COLLECTION: policy.grace > window,
        Contradiction.TOO_MANY_RETRIES: len(times) > MOST_ATTEMPTS,
        Contradiction.RETRIES_TOO_CLOSE: any(later - earlier < REST for earlier, later in pairwise(times)),
        Contradiction.RETRY_AFTER_COLLECTION: times[-1] >= window,
        Contradiction.PRICE_HOLD_TOO_SHORT: policy.price_hold < policy.collection_window,
        Contradiction.PRICE_HOLD_TOO_LONG: policy.price_hold > LONGEST_PRICE_HOLD,
    }
    return next((contradiction for contradiction, holds in found.items() if holds), None)
