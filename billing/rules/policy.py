"""The terms on which a failed renewal is handled."""

from dataclasses import dataclass
from datetime import timedelta

from billing.rules.money import Interval

# Collection stops this long before the next renewal, so that two invoices are never owed at once.
RENEWAL_MARGIN = timedelta(hours=24)
WARNING = timedelta(hours=24)


@dataclass(frozen=True)
class Policy:
    grace: timedelta
    retries: tuple[timedelta, ...]
    """When we try the card again, counted from the first failure."""
    collection_window: timedelta = timedelta(days=30)
    price_hold: timedelta = timedelta(days=60)
    """How long after their paid time a member lost to a payment can return at their old price."""

    @property
    def warning(self) -> timedelta:
        return min(WARNING, self.grace)

    def grace_on(self, interval: Interval) -> timedelta:
        """The grace that a buyer of such a plan can count on."""
        return min(self.grace, self.collection_window, interval.shortest - RENEWAL_MARGIN)


FIXED = Policy(grace=timedelta(hours=96), retries=tuple(timedelta(hours=hours) for hours in (24, 48, 72)))
