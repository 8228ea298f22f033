"""Moving a lane ahead of real time, and back. Callers hold the lane, and its next holder sees the change."""

from datetime import datetime, timedelta
from math import ceil

from billing.records.database import atomic, change
from billing.records.models import Due, Leap
from billing.services import Services
from billing.work.due import wake


@atomic
async def leap(services: Services, lane: str, to: datetime) -> None:
    """Its deadlines come nearer by as much, so what falls due on the way is done as after any downtime."""
    row, now = await Leap.get_or_none(lane=lane) or await Leap.create(lane=lane), services.clock.now()
    seconds = max(ceil((to - now).total_seconds()) - row.seconds, 0)
    await change(row, seconds=row.seconds + seconds)
    for model in Due.__subclasses__():
        for waiting in await model.filter(lane=lane, due_at__gt=now):
            await change(waiting, due_at=max((waiting.due_at or now) - timedelta(seconds=seconds), now))


@atomic
async def come_back(services: Services, lane: str) -> None:
    if await Leap.filter(lane=lane).delete():
        for model in Due.__subclasses__():
            await wake(model.filter(lane=lane, due_at__isnull=False), services.now())
