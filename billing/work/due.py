"""Making rows due."""

from datetime import datetime, timedelta
from typing import Any

from tortoise.expressions import F
from tortoise.queryset import QuerySet

from billing.records import walls
from billing.records.database import atomic, query
from billing.records.models import Due
from billing.services import Shared
from billing.urgency import is_urgent
from billing.work.lane_time import real

ROLLING_AUDIT = timedelta(days=20)
"""Every running subscription and every managed seat is read this often, even if nothing is heard of it."""
_OURS = "creator_id + 0 = $creator"


def or_at_audit(due_at: datetime | None, now: datetime) -> datetime:
    return min(due_at or now + ROLLING_AUDIT, now + ROLLING_AUDIT)


async def wake(rows: QuerySet[Any], now: datetime, **changes: object) -> None:
    """Any changes are made in the same statement."""
    await rows.update(due_at=real(now), wakes=F("wakes") + 1, **changes)


def hurry(shared: Shared, lane: str) -> None:
    """Put the lane ahead of bulk work, if someone is waiting. Should this process die, it simply takes its turn."""
    if is_urgent():
        shared.hurried[lane] = walls.creator_id()
        shared.work_arrived.set()


@atomic
async def rest(row: Due, until: datetime | None, *, failures: int = 0) -> None:
    """Set when the row is next due, unless it was woken after it was loaded."""
    due_at = "CASE WHEN wakes = $1 THEN $2 ELSE due_at END"
    update = f'UPDATE "{row._meta.db_table}" SET due_at = {due_at}, failures = $3 WHERE id = $4 AND {_OURS}'
    await query(update, row.wakes, until and real(until), failures, row.id)


@atomic
async def put_off(row: Due, until: datetime) -> None:
    """Delay a wake-up that came after the row was loaded."""
    update = f'UPDATE "{row._meta.db_table}" SET due_at = $1 WHERE id = $2 AND wakes > $3 AND {_OURS}'
    await query(update, real(until), row.id, row.wakes)
