"""Times in which a creator's members could not pay. Each is added to the grace of those whom it caught."""

from datetime import datetime, timedelta

from billing.records.models import Outage, Seat
from billing.rules.seats import Wanted
from billing.work.due import wake

UPDATES_LAST = timedelta(hours=23)
"""Telegram keeps an update for a day. After a longer outage, join requests and bans must be looked for."""


async def record(started_at: datetime, now: datetime) -> None:
    """One that has just ended. It takes in any that it overlaps, so that no hour is counted twice."""
    overlapped = Outage.filter(ended_at__gt=started_at)
    started_at = min([started_at, *(outage.started_at for outage in await overlapped)])
    await overlapped.delete()
    await Outage.create(started_at=started_at, ended_at=now)
    if now - started_at > UPDATES_LAST:
        await wake(Seat.filter(wanted=Wanted.IN), now)
