"""Keeping the worker going in real time. APScheduler only rings the bell: it remembers nothing."""

import asyncio
from datetime import UTC, datetime

import structlog
from apscheduler.schedulers.asyncio import AsyncIOScheduler

from billing import jobs
from billing.services import Services
from billing.work.worker import Worker

SWEEP_SECONDS = 30
log = structlog.get_logger()


class SystemClock:
    def now(self) -> datetime:
        return datetime.now(UTC)


async def keep_working(services: Services, worker: Worker) -> None:
    """Until the worker is stopped."""

    async def ring() -> None:
        services.work_arrived.set()

    scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
    scheduler.add_job(ring, "interval", seconds=SWEEP_SECONDS)
    for chore, every in jobs.CHORES.items():
        seconds = every.total_seconds()
        scheduler.add_job(jobs.do, "interval", [services, chore], seconds=seconds, next_run_time=services.now())
    scheduler.start()
    try:
        while not worker.stopping:
            try:
                await worker.run_due()
                if due_at := await worker.next_due():
                    scheduler.add_job(ring, "date", run_date=due_at, id="next due", replace_existing=True)
                await services.work_arrived.wait()
            except Exception:
                log.exception("the worker could not reach its records")
                await asyncio.sleep(1)
    finally:
        scheduler.shutdown()
