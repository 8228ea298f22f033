"""The worker. It remembers nothing: every deadline is a column."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar

import structlog

from billing.messages import alerts
from billing.ports import Reason, Refused, TryLater
from billing.records.lookups import get
from billing.records.models import Alert, Creator, Due
from billing.records.sqlite_client import unflushed
from billing.services import Services
from billing.urgency import urgency
from billing.views import AlertKind, Resolution
from billing.work.agenda import Agenda
from billing.work.due import rest
from billing.work.lease import LaneBusy, holding

Row = TypeVar("Row", bound=Due)
log = structlog.get_logger()

LANES_PER_JOB = 16
"""A failed renewal is four calls in a row, so this many reach Stripe's limit while a call takes under 150 ms."""
BACKOFF = tuple(timedelta(seconds=seconds) for seconds in (5, 30, 120, 600, 1800, 3600))
FAILURES_BEFORE_ALERT = 5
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
    """Within a lane, jobs run in the order given.

    Each job has its own slots, so a backlog of one delays no other. So do the lanes that someone is waiting on.
    """

    def __init__(self, services: Services, jobs: Sequence[Job[Any]]) -> None:
        self._services = services
        self._jobs = jobs
        self._agenda = Agenda([job.model for job in jobs])
        self._running: dict[str, tuple[int, asyncio.Task[None]]] = {}
        self.stopping = False
        self.last_worked_at = services.now()

    async def run_due(self) -> None:
        """Work until nothing is due, taking up whatever becomes due meanwhile."""
        arrived, running = self._services.work_arrived, self._running
        try:
            while not self.stopping:
                arrived.clear()
                for lane in [lane for lane, (_, task) in running.items() if task.done()]:
                    running.pop(lane)[1].result()
                await self._fill_slots()
                if running:
                    await arrived.wait()
                elif not arrived.is_set():
                    return
        finally:
            await asyncio.gather(*(task for _, task in running.values()), return_exceptions=True)
            running.clear()

    def stop(self) -> None:
        """Let the rows in hand finish, and take no more."""
        self.stopping = True
        self._services.work_arrived.set()

    async def next_due(self) -> datetime | None:
        return await self._agenda.next_due(self._services.now())

    async def _fill_slots(self) -> None:
        hurried, now = self._services.hurried, self._services.now()
        for lane in list(hurried):
            if self._has_room(_HURRIED, lane):
                del hurried[lane]
                if await self._agenda.next_in(lane, now):
                    self._start(_HURRIED, lane)
        for place, lane in await self._agenda.due_lanes(now, 2 * LANES_PER_JOB):
            if lane not in hurried and self._has_room(place, lane):
                self._start(place, lane)

    def _has_room(self, place: int, lane: str) -> bool:
        return lane not in self._running and sum(place == taken for taken, _ in self._running.values()) < LANES_PER_JOB

    def _start(self, place: int, lane: str) -> None:
        with urgency(urgent := place == _HURRIED or self._jobs[place].urgent):
            task = asyncio.create_task(self._work_lane(lane))
        if urgent:
            self._services.urgent_work.add(task)
            task.add_done_callback(self._services.urgent_work.discard)
        task.add_done_callback(lambda _: self._services.work_arrived.set())
        self._running[lane] = place, task

    async def _work_lane(self, lane: str) -> None:
        with suppress(LaneBusy):
            async with holding(self._services, lane, patience=timedelta()):
                while not self.stopping and (due := await self._agenda.next_in(lane, self._services.clock.now())):
                    job = self._jobs[due[0]]
                    await self._work_row(job, await get(job.model, due[1]))
                    self.last_worked_at = self._services.clock.now()

    async def _work_row(self, job: Job[Any], row: Due) -> None:
        try:
            due_at = await job.run(self._services, row)
        except Exception as error:
            await self._back_off(row, error)
        else:
            with unflushed():
                await rest(row, due_at)
            if row.failures >= FAILURES_BEFORE_ALERT:
                await clear_alert_if_unstuck(self._services)

    async def _back_off(self, row: Due, error: Exception) -> None:
        now, failures = self._services.now(), row.failures + 1
        expected = isinstance(error, TryLater)
        # An unexpected error's text could hold anything, so only the log gets it.
        why = str(error) if expected else type(error).__name__
        log.warning("work failed", row=type(row).__name__, id=row.id, why=why, exc_info=not expected)
        asked = error.after if isinstance(error, TryLater) else None
        await rest(row, now + (asked or BACKOFF[min(row.failures, len(BACKOFF) - 1)]), failures=failures)
        if failures == FAILURES_BEFORE_ALERT:
            for creator in await Creator.all():
                await alerts.raise_(AlertKind.WORK_STUCK, creator, now, cause=Refused(Reason.OTHER, why))


async def clear_alert_if_unstuck(services: Services) -> None:
    """A chore too, since a page or a button can be what gets the row through."""
    if not await Alert.exists(kind=AlertKind.WORK_STUCK, open_key__isnull=False):
        return
    if not any([await model.exists(failures__gte=FAILURES_BEFORE_ALERT) for model in Due.__subclasses__()]):
        for creator in await Creator.all():
            await alerts.resolve([AlertKind.WORK_STUCK], creator, Resolution.FIXED, services.now())
        services.work_arrived.set()
