"""/healthz, /metrics and the heartbeat."""

import asyncio
import hmac
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import timedelta

import aiohttp
import structlog
from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest

from billing import vitals
from billing.services import Services
from billing.work.worker import Worker
from bot.settings import Settings
from bot.telegram.updates import Updates

STUCK_AFTER = timedelta(minutes=5)
DEAF_AFTER = timedelta(minutes=1)
HEARTBEAT_SECONDS = 60
TIMEOUT_SECONDS = 10
log = structlog.get_logger()


class Monitor:
    def __init__(self, services: Services, worker: Worker, updates: Updates, settings: Settings) -> None:
        self._services = services
        self._worker = worker
        self._updates = updates
        self._metrics_token = settings.metrics_token
        self._heartbeat_url = settings.heartbeat_url

    def attach(self, app: web.Application) -> None:
        app.router.add_get("/healthz", self._health)
        app.router.add_get("/metrics", self._metrics)
        app.cleanup_ctx.append(self._beating)

    async def trouble(self) -> str | None:
        """A long backlog is not trouble for as long as it moves."""
        now = self._services.now()
        try:
            lag = await asyncio.wait_for(vitals.due_lag(now), TIMEOUT_SECONDS)
        except Exception as error:
            log.warning("the database does not answer", why=type(error).__name__)
            return "the database does not answer"
        if now - (self._updates.deaf_since or now) > DEAF_AFTER:
            return "Telegram's updates are not coming in"
        return "the worker is stuck" if min(lag, now - self._worker.last_worked_at) > STUCK_AFTER else None

    async def _health(self, _: web.Request) -> web.Response:
        trouble = await self.trouble()
        return web.json_response({"status": trouble or "ok"}, status=503 if trouble else 200)

    async def _metrics(self, request: web.Request) -> web.Response:
        if self._metrics_token is None:
            raise web.HTTPNotFound(text="Set METRICS_TOKEN to turn this on.")
        given = request.headers.get("Authorization", "")
        if not (given.isascii() and hmac.compare_digest(given, f"Bearer {self._metrics_token}")):
            raise web.HTTPUnauthorized(text="Send METRICS_TOKEN as a bearer token.")
        return web.Response(body=generate_latest(await self._figures()), headers={"Content-Type": CONTENT_TYPE_LATEST})

    async def _figures(self) -> CollectorRegistry:
        registry, now, tally = CollectorRegistry(), self._services.now(), await vitals.tally()

        def gauge(name: str, meaning: str, *labels: str) -> Gauge:
            return Gauge(f"doorkeep_{name}", meaning, labels, registry=registry)

        gauge("inbox_age_seconds", "Of the oldest unhandled update.").set((await vitals.inbox_age(now)).total_seconds())
        gauge("due_lag_seconds", "Of the most overdue work.").set((await vitals.due_lag(now)).total_seconds())
        gauge("open_alerts", "Problems that wait for a creator.").set(tally.open_alerts)
        gauge("open_holds", "Reasons why removals are waiting.").set(tally.open_holds)
        recoveries = gauge("recoveries", "Failed renewals, by outcome.", "ending", "cause")
        for labels, count in tally.recoveries.items():
            recoveries.labels(*labels).set(count)
        registry.register(vitals.API_ERRORS)
        return registry

    async def _beating(self, _: web.Application) -> AsyncIterator[None]:
        beat = asyncio.create_task(self._beat())
        yield
        beat.cancel()
        with suppress(asyncio.CancelledError):
            await beat

    async def _beat(self) -> None:
        while self._heartbeat_url:
            if await self.trouble() is None:
                await _ping(self._heartbeat_url)
            await asyncio.sleep(HEARTBEAT_SECONDS)


async def _ping(url: str) -> None:
    try:
        async with aiohttp.request("GET", url, timeout=aiohttp.ClientTimeout(TIMEOUT_SECONDS), raise_for_status=True):
            pass
    except (aiohttp.ClientError, TimeoutError) as error:
        log.warning("the heartbeat was not taken", why=type(error).__name__)  # The address is a secret of sorts.
