"""Sending the worker on an errand for the creator in hand."""

from datetime import datetime

from billing.platform.values import ErrandKind
from billing.records import walls
from billing.records.database import atomic
from billing.records.models import Errand
from billing.work.due import wake


def lane_of(kind: ErrandKind) -> str:
    return f"{kind}:{walls.creator_id()}"


@atomic
async def send(kind: ErrandKind, now: datetime) -> None:
    if not await Errand.exists(kind=kind):
        await Errand.create(kind=kind, lane=lane_of(kind))
    await wake(Errand.filter(kind=kind), now)
