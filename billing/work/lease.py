"""One worker at a time in a lane, across tasks and processes."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta

from tortoise.exceptions import IntegrityError

from billing.ports import TryLater
from billing.records.database import fence
from billing.records.models import Lease
from billing.services import Services

TERM = timedelta(minutes=2)
"""Each transaction renews it. After a crash, this is how long the lane waits."""
PATIENCE = timedelta(seconds=20)
_POLL = timedelta(milliseconds=20)


class LaneBusy(TryLater):
    pass


def buyer_lane(creator_id: int, person_id: int) -> str:
    """A buyer's memberships with one creator can share a seat, so they share a lane."""
    return f"buyer:{creator_id}:{person_id}"


@asynccontextmanager
async def holding(services: Services, lane: str, *, patience: timedelta = PATIENCE) -> AsyncIterator[None]:
    """Hold the lane. A transaction inside this block cannot commit once the lease has passed to someone else."""
    token = secrets.token_hex(16)
    polls_left = patience // _POLL
    while not await _take(services, lane, token):
        if (polls_left := polls_left - 1) < 0:
            raise LaneBusy(f"{lane} is busy")
        await asyncio.sleep(_POLL.total_seconds())

    async def renew() -> None:
        if not await Lease.filter(lane=lane, token=token).update(expires_at=services.now() + TERM):
            raise LaneBusy(f"the lease on {lane} was lost")

    outer = fence.set(renew)
    try:
        yield
    finally:
        fence.reset(outer)
        await Lease.filter(lane=lane, token=token).delete()
        services.work_arrived.set()


async def _take(services: Services, lane: str, token: str) -> bool:
    now = services.now()
    try:
        await Lease.create(lane=lane, token=token, expires_at=now + TERM)
    except IntegrityError:
        return bool(await Lease.filter(lane=lane, expires_at__lte=now).update(token=token, expires_at=now + TERM))
    return True
