"""Our intervals, as Stripe spells them."""

import stripe
from stripe.params import PriceCreateParamsRecurring

from billing.rules.money import Interval
from billing.stripe.objects import dig

RECURRING: dict[Interval, PriceCreateParamsRecurring] = {
    Interval.WEEK: {"interval": "week", "interval_count": 1},
    Interval.MONTH: {"interval": "month", "interval_count": 1},
    Interval.QUARTER: {"interval": "month", "interval_count": 3},
    Interval.YEAR: {"interval": "year", "interval_count": 1},
}
_BY_SPELLING = {
    **{(spelled["interval"], spelled["interval_count"]): interval for interval, spelled in RECURRING.items()},
    ("day", 7): Interval.WEEK,
    ("month", 12): Interval.YEAR,
}


def interval_of(price: stripe.Price) -> Interval | None:
    """A creator's own price may spell one otherwise than we would."""
    return _BY_SPELLING.get((dig(price, "recurring", "interval"), dig(price, "recurring", "interval_count")))
