"""Billing periods."""

import calendar
from datetime import UTC, datetime
from itertools import count

from sandbox.stripe.model.resources import Json
from sandbox.stripe.model.store import DAY


def period_at(moment: int, anchor: int, recurring: Json) -> tuple[int, int]:
    """Counted from the anchor, so that a subscription of 31 January returns to the 31st after February."""
    passed = next(n for n in count() if _boundary(anchor, recurring, n + 1) > moment)
    return _boundary(anchor, recurring, passed), _boundary(anchor, recurring, passed + 1)


def _boundary(anchor: int, recurring: Json, periods: int) -> int:
    steps: int = periods * recurring["interval_count"]
    if days := {"day": 1, "week": 7}.get(recurring["interval"]):
        return anchor + steps * days * DAY
    return _add_months(anchor, steps * (12 if recurring["interval"] == "year" else 1))


def _add_months(moment: int, months: int) -> int:
    start = datetime.fromtimestamp(moment, UTC)
    year, month = divmod(start.year * 12 + start.month - 1 + months, 12)
    day = min(start.day, calendar.monthrange(year, month + 1)[1])
    return int(start.replace(year=year, month=month + 1, day=day).timestamp())
