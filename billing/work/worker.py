"""The worker. It remembers nothing: every deadline is a column."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar

import structlog

from billing import creators
from billing.creators import serving
from billing.messages import alerts
from billing.operations import holds
from billing.platform.values import AccountState
from billing.ports import AccountLost, Reason, Refused, TryLater
from billing.records import walls
from billing.records.lookups import get
from billing.records.models import Alert, Due
from billing.records.sqlite_client import unflushed
from billing.services import Services, Shared
from billing.urgency import urgency
from billing.views import AlertKind, Resolution
from billing.work.agenda import Agenda
from billing.work.due import rest
from billing.work.lease import LaneBusy, holding
from billing.work.slots import LANES_PER_JOB, Queue, Slots

Row = TypeVar("Row", bound=Due)
log = structlog.get_logger()

BACKOFF = tuple(timedelta(seconds=seconds) for seconds in (5, 30, 120, 600, 1800, 3600))
FAILURES_BEFORE_ALERT = 5
WHILE_DISCONNECTED = timedelta(days=1)
"""Such an account seldom comes back, and its rows are woken if it does."""
_HURRIED = -1
"""The slots that belong to no job."""


@dataclass(frozen=True)
class Job(Generic[Row]):
    model: type[Row]
    run: Callable[[Services, Row], Awaitable[datetime | None]]
    """Does the row's work, and gives the time when it is next due."""
    urgent: bool = False
    """Someone is waiting for each of its rows."""


class Worker:
    """Within a lane, jobs run in the order given. The lanes that someone is waiting on have slots of their own."""

    def __init__(self, shared: Shared, jobs: Sequence[Job[Any]]) -> None:
        self._shared = shared
        self._jobs = jobs
        self._agenda = Agenda([job.model for job in jobs])
        self.stopping = False
        self.last_worked_at = shared.now()

    async def run_due(self) -> None:
        """Work until nothing is due, taking up whatever becomes due meanwhile."""
        arrived, slots = self._shared.work_arrived, Slots()
        try:
            while not self.stopping:
                arrived.clear()
                slots.free_finished()
                await self._fill(slots)
                if slots:
                    await arrived.wait()
                elif not arrived.is_set():
                    return
        finally:
            await slots.drain()

    def stop(self) -> None:
        """Let the rows in hand finish, and take no more."""
        self.stopping = True
        self._shared.work_arrived.set()

    async def next_due(self) -> datetime | None:
        return await self._agenda.next_due(self._shared.now())

    async def _fill(self, slots: Slots) -> None:
        hurried, now = self._shared.hurried, self._shared.now()
        for lane, creator_id in list(hurried.items()):
            if lane not in slots and slots.has_room(queue := Queue(_HURRIED, creator_id)):
                del hurried[lane]
                with walls.within(creator_id):
                    if await self._agenda.next_in(lane, now):
                        self._start(slots, queue, lane)
        for queue in filter(slots.has_room, map(Queue._make, await self._agenda.waiting(now))):
            with walls.within(queue.creator_id):
                for lane in await self._agenda.due_lanes(queue.place, now, 2 * LANES_PER_JOB):
                    if lane not in hurried and lane not in slots and slots.has_room(queue):
                        self._start(slots, queue, lane)

    def _start(self, slots: Slots, queue: Queue, lane: str) -> None:
        urgent = queue.place == _HURRIED or self._jobs[queue.place].urgent
        with urgency(lambda: urgent or lane in self._shared.hurried):
            task = asyncio.create_task(self._work_lane(queue.creator_id, lane))
        if urgent:
            self._shared.urgent_work.add(task)
            task.add_done_callback(self._shared.urgent_work.discard)
        task.add_done_callback(lambda _: self._shared.work_arrived.set())
        slots.take(queue, lane, task)

    async def _work_lane(self, creator_id: int, lane: str) -> None:
        with suppress(LaneBusy):
            async with holding(self._shared, lane, patience=timedelta()):
                while not self.stopping and (due := await self._agenda.next_in(lane, self._shared.clock.now())):
                    job = self._jobs[due[0]]
                    async with serving(self._shared, creator_id) as services:
                        await _work_row(services, job, await get(job.model, due[1]))
                    self.last_worked_at = self._shared.clock.now()


async def _work_row(services: Services, job: Job[Any], row: Due) -> None:
    try:
        due_at = await job.run(services, row)
    except Exception as error:
        await _back_off(services, row, error)
    else:
        with unflushed():
            await rest(row, due_at)
        if row.failures >= FAILURES_BEFORE_ALERT:
            await clear_alert_if_unstuck(services)


async def _back_off(services: Services, row: Due, error: Exception) -> None:
    now, failures, expected = services.now(), row.failures + 1, isinstance(error, TryLater)
    # An unexpected error's text could hold anything, so only the log gets it.
    why = str(error) if expected else type(error).__name__
    log.warning(
        "work failed", creator=row.creator_id, row=type(row).__name__, id=row.id, why=why, exc_info=not expected
    )
    asked = error.after if isinstance(error, TryLater) else None
    if isinstance(error, AccountLost) and services.creator.account_state is AccountState.DISCONNECTED:
        asked = WHILE_DISCONNECTED
    await rest(row, now + (asked or BACKOFF[min(row.failures, len(BACKOFF) - 1)]), failures=failures)
    if failures == FAILURES_BEFORE_ALERT and not await holds.is_cut_off():  # That has an alert which says more.
        await alerts.raise_(AlertKind.WORK_STUCK, await creators.row(), now, cause=Refused(Reason.OTHER, why))


async def clear_alert_if_unstuck(services: Services) -> None:
    """A chore too, since a page or a button can be what gets the row through."""
    if not await Alert.exists(kind=AlertKind.WORK_STUCK, open_key__isnull=False):
        return
    if not any([await model.exists(failures__gte=FAILURES_BEFORE_ALERT) for model in Due.__subclasses__()]):
        await alerts.resolve([AlertKind.WORK_STUCK], await creators.row(), Resolution.FIXED, services.now())
        services.work_arrived.set()
