"""One worker at a time in a lane, across tasks and processes."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta

from billing.ports import TryLater
from billing.records.database import fence, query
from billing.records.sqlite_client import unflushed
from billing.services import Shared
from billing.work.due import hurry
from billing.work.lane_time import ahead

TERM = timedelta(minutes=2)
"""Each transaction renews it. After a crash, this is how long the lane waits."""
PATIENCE = timedelta(seconds=20)
_POLL = timedelta(milliseconds=20)
_TAKE = """
    INSERT INTO lease (lane, token, expires_at) VALUES ($1, $2, $3)
    ON CONFLICT (lane) DO UPDATE SET token = $2, expires_at = $3 WHERE lease.expires_at <= $4
    RETURNING coalesce((SELECT seconds FROM leap WHERE leap.lane = lease.lane), 0) AS ahead
"""
_RENEW = "UPDATE lease SET expires_at = $3 WHERE lane = $1 AND token = $2 RETURNING id"
_RELEASE = "DELETE FROM lease WHERE lane = $1 AND token = $2"


class LaneBusy(TryLater):
    pass


def buyer_lane(creator_id: int, person_id: int) -> str:
    """A buyer's memberships with one creator can share a seat, so they share a lane."""
    return f"buyer:{creator_id}:{person_id}"


@asynccontextmanager
async def holding(shared: Shared, lane: str, *, patience: timedelta = PATIENCE) -> AsyncIterator[None]:
    """Hold the lane, at its own time. A transaction in this block cannot commit once the lease has passed on."""
    token = secrets.token_hex(16)
    polls_left = patience // _POLL
    while (lead := await _take(shared, lane, token)) is None:
        if (polls_left := polls_left - 1) < 0:
            raise LaneBusy(f"{lane} is busy")
        await asyncio.sleep(_POLL.total_seconds())

    async def renew() -> None:
        if not await query(_RENEW, lane, token, shared.clock.now() + TERM):
            raise LaneBusy(f"the lease on {lane} was lost")

    outer, outer_lead = fence.set(renew), ahead.set(lead)
    try:
        yield
    finally:
        fence.reset(outer)
        ahead.reset(outer_lead)
        with unflushed():
            await query(_RELEASE, lane, token)
        hurry(shared, lane)
        shared.work_arrived.set()


async def _take(shared: Shared, lane: str, token: str) -> timedelta | None:
    """Gives how far ahead the lane lives, unless someone else holds it."""
    now = shared.clock.now()
    with unflushed():
        taken = await query(_TAKE, lane, token, now + TERM, now)
    return timedelta(seconds=taken[0]["ahead"]) if taken else None
