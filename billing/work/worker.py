"""The worker. It remembers nothing: every deadline is a column."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar

import structlog
from tortoise.expressions import Subquery
from tortoise.queryset import QuerySet

from billing.messages import alerts
from billing.ports import Reason, Refused, TryLater
from billing.records.models import Creator, Due, Lease
from billing.services import Services
from billing.views import AlertKind, Resolution
from billing.work.due import rest
from billing.work.lease import LaneBusy, holding

Row = TypeVar("Row", bound=Due)
log = structlog.get_logger()

LANES_PER_JOB = 8
BACKOFF = tuple(timedelta(seconds=seconds) for seconds in (5, 30, 120, 600, 1800, 3600))
FAILURES_BEFORE_ALERT = 5


@dataclass(frozen=True)
class Job(Generic[Row]):
    model: type[Row]
    run: Callable[[Services, Row], Awaitable[datetime | None]]
    """Does the row's work, and gives the time when it is next due."""


class Worker:
    """Within a lane, jobs run in the order given. Each job has its own slots, so a backlog of one delays no other."""

    def __init__(self, services: Services, jobs: Sequence[Job[Any]]) -> None:
        self._services = services
        self._jobs = jobs
        self.stopping = False

    async def run_due(self) -> None:
        """Work until nothing is due, taking up whatever becomes due meanwhile."""
        arrived = self._services.work_arrived
        running: dict[str, tuple[Job[Any], asyncio.Task[None]]] = {}
        try:
            while not self.stopping:
                arrived.clear()
                for lane in [lane for lane, (_, task) in running.items() if task.done()]:
                    running.pop(lane)[1].result()
                for job in self._jobs:
                    free = LANES_PER_JOB - sum(started_by is job for started_by, _ in running.values())
                    for lane in await self._due_lanes(job, list(running), free):
                        running[lane] = job, asyncio.create_task(self._work_lane(lane))
                        running[lane][1].add_done_callback(lambda _: arrived.set())
                if running:
                    await arrived.wait()
                elif not arrived.is_set():
                    return
        finally:
            await asyncio.gather(*(task for _, task in running.values()), return_exceptions=True)

    def stop(self) -> None:
        """Let the rows in hand finish, and take no more."""
        self.stopping = True
        self._services.work_arrived.set()

    async def next_due(self) -> datetime | None:
        now = self._services.now()
        rows = [await self._free(job).filter(due_at__isnull=False).order_by("due_at").first() for job in self._jobs]
        lease = await Lease.filter(expires_at__gt=now).order_by("expires_at").first()
        return min([row.due_at for row in rows if row] + ([lease.expires_at] if lease else []), default=None)

    def _free(self, job: Job[Any]) -> QuerySet[Any]:
        leased = Lease.filter(expires_at__gt=self._services.now()).values("lane")
        rows: QuerySet[Any] = job.model.filter(lane__not_in=Subquery(leased))
        return rows

    async def _due_lanes(self, job: Job[Any], running: list[str], limit: int) -> list[str]:
        if limit <= 0:
            return []
        rows = self._free(job).filter(due_at__lte=self._services.now(), lane__not_in=running)
        return list(dict.fromkeys(row["lane"] for row in await rows.order_by("due_at").limit(limit).values("lane")))

    async def _work_lane(self, lane: str) -> None:
        with suppress(LaneBusy):
            async with holding(self._services, lane, patience=timedelta()):
                while not self.stopping and (due := await self._next_in(lane)):
                    await self._work_row(*due)

    async def _next_in(self, lane: str) -> tuple[Job[Any], Due] | None:
        for job in self._jobs:
            if row := await job.model.filter(lane=lane, due_at__lte=self._services.now()).order_by("id").first():
                return job, row
        return None

    async def _work_row(self, job: Job[Any], row: Due) -> None:
        try:
            due_at = await job.run(self._services, row)
        except Exception as error:
            await self._back_off(row, error)
        else:
            await rest(row, due_at)
            if row.failures >= FAILURES_BEFORE_ALERT:
                await self._clear_alert()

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

    async def _clear_alert(self) -> None:
        if not any([await job.model.exists(failures__gte=FAILURES_BEFORE_ALERT) for job in self._jobs]):
            for creator in await Creator.all():
                await alerts.resolve([AlertKind.WORK_STUCK], creator, Resolution.FIXED, self._services.now())
