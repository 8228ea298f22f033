"""When a failed card is most likely to work, by why it failed."""

from datetime import datetime, timedelta
from functools import lru_cache

from billing.rules.declines import DeclineClass

STRETCH = 1.15
"""How much further the rungs are spread when the collector has made hardly any attempts of its own."""
LAST_CALL = timedelta(hours=6)
"""Rungs that would fall after collection become one attempt, this long before its end."""

_PAYDAY_HOUR = 15
"""In UTC. By then the day's wages have landed in Europe and the Americas."""
_FRIDAY = 4


@lru_cache(maxsize=1024)
def rungs(decline: DeclineClass, since: datetime, until: datetime, *, stretched: bool) -> tuple[datetime, ...]:
    times = [since + timedelta(days=days * (STRETCH if stretched else 1)) for days in decline.treatment.retry_days]
    if decline.treatment.on_paydays:
        times = [_nearest_payday(at) for at in times]
    return tuple(sorted({min(at, until - LAST_CALL) for at in times}))


def _nearest_payday(at: datetime) -> datetime:
    """The 1st or the 15th if one is close, or else a Friday that is."""
    afternoon = at.replace(hour=_PAYDAY_HOUR, minute=0, second=0, microsecond=0)
    near = [afternoon + timedelta(days=shift) for shift in (0, 1, -1, 2)]
    paydays = [day for day in near if day.day in (1, 15)] or [day for day in near if day.weekday() == _FRIDAY]
    return paydays[0] if paydays else at
