"""Putting an item in, and opening it when its turn comes."""

from collections.abc import Awaitable, Callable
from datetime import datetime
from typing import NamedTuple

from billing.memberships.store import suspect_clawback
from billing.records.database import atomic, change, query
from billing.records.lookups import get, marks
from billing.records.models import InboxItem
from billing.services import Services
from billing.work.worker import FAILURES_BEFORE_ALERT

Reader = Callable[[Services, str], Awaitable[None]]

FROM_STRIPE = "stripe:"
"""How the key and the lane of an event begin."""
_INSERT = """
    INSERT INTO inboxitem (creator_id, received_at, wakes, failures, "key", lane, body, due_at) VALUES {}
    ON CONFLICT ("key") DO NOTHING RETURNING "key"
"""
_EARLIER = """SELECT id FROM inboxitem
    WHERE lane = $1 AND creator_id + 0 = $creator AND id + 0 < $2 AND body IS NOT NULL AND failures < $3
"""
"""An update waits for an earlier one that has backed off, until that has failed often enough to raise an alert."""


class Item(NamedTuple):
    key: str
    lane: str
    body: str | None
    """A row that has one is due."""


@atomic
async def insert(rows: list[Item], now: datetime) -> set[str]:
    """Gives the keys that were new. In SQL, because a model for each row would cost more than the rest of a webhook."""
    values = [value for row in rows for value in (*row, now if row.body else None)]
    places = ", ".join(f"($creator, $1, 0, 0, {marks(4, after=1 + 4 * before)})" for before in range(len(rows)))
    return {row["key"] for row in await query(_INSERT.format(places), now, *values)}


def opener(read_update: Reader) -> Callable[[Services, InboxItem], Awaitable[datetime | None]]:
    async def open_item(services: Services, item: InboxItem) -> datetime | None:
        if item.body is None:
            return None
        if earlier := await query(_EARLIER, item.lane, item.id, FAILURES_BEFORE_ALERT):
            return (await get(InboxItem, min(row["id"] for row in earlier))).due_at
        if not item.lane.startswith(FROM_STRIPE):
            await read_update(services, item.body)
        elif customer_id := await services.collector.customer_of(item.body):
            await suspect_clawback(customer_id, item.body, services.now())
        await change(item, body=None)
        return None

    return open_item
