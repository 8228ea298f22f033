"""Keeping the worker going in real time. APScheduler only rings the bell: it remembers nothing."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC
from typing import NoReturn

import structlog
from apscheduler.schedulers.asyncio import AsyncIOScheduler

from billing import jobs
from billing.operations import installation
from billing.services import Shared
from billing.work.worker import Worker

SWEEP_SECONDS = 30
GLANCE_SECONDS = 1
log = structlog.get_logger()


async def keep_working(shared: Shared, worker: Worker) -> None:
    """Until the worker is stopped."""
    async with _scheduler(shared) as scheduler:
        while not worker.stopping:
            try:
                await worker.run_due()
                if due_at := await worker.next_due():
                    scheduler.add_job(_ring, "date", [shared], run_date=due_at, id="next due", replace_existing=True)
                await shared.work_arrived.wait()
            except Exception:
                log.exception("the worker could not reach its records")
                await asyncio.sleep(1)


async def keep_up(shared: Shared) -> NoReturn:
    """Notice work that another process has stored, and any time for which no process could reach the database."""
    while True:
        await asyncio.sleep(GLANCE_SECONDS)
        with suppress(Exception):  # The worker reports a database that is out of reach.
            await installation.notice_outage(shared.now())
            shared.work_arrived.set()


@asynccontextmanager
async def _scheduler(shared: Shared) -> AsyncIterator[AsyncIOScheduler]:
    in_hand = {chore: asyncio.Lock() for chore in jobs.CHORES}

    async def do(chore: jobs.Chore) -> None:
        async with in_hand[chore]:
            await jobs.do(shared, chore)

    scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
    scheduler.add_job(_ring, "interval", [shared], seconds=SWEEP_SECONDS)
    for chore, every in jobs.CHORES.items():
        scheduler.add_job(do, "interval", [chore], seconds=every.total_seconds(), next_run_time=shared.now())
    scheduler.start()
    try:
        yield scheduler
    finally:
        # Shutting down cancels the jobs that are running, so they are waited for first.
        scheduler.pause()
        for lock in in_hand.values():
            await lock.acquire()
        scheduler.shutdown()


async def _ring(shared: Shared) -> None:
    shared.work_arrived.set()
