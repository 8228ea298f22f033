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


def interval_of(price: stripe.Price) -> Interval | None:
    spelled = {name: dig(price, "recurring", name) for name in ("interval", "interval_count")}
    return next((interval for interval, recurring in RECURRING.items() if recurring == spelled), None)
