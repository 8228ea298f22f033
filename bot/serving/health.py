"""/healthz and the heartbeat."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import timedelta

import aiohttp
import structlog
from aiohttp import web

from billing.operations import installation, vitals
from billing.services import Shared
from billing.work.worker import Worker
from bot.settings import Settings
from bot.telegram.client import TokenWatch
from bot.telegram.updates import Updates

STUCK_AFTER = timedelta(minutes=5)
DEAF_AFTER = timedelta(minutes=1)
HEARTBEAT_SECONDS = 60
TIMEOUT_SECONDS = 10
log = structlog.get_logger()


class Monitor:
    def __init__(self, shared: Shared, worker: Worker, updates: Updates, token: TokenWatch, settings: Settings) -> None:
        self._shared = shared
        self._worker = worker
        self._updates = updates
        self._token = token
        self._heartbeat_url = settings.heartbeat_url

    def attach(self, app: web.Application) -> None:
        app.router.add_get("/healthz", self._health)
        app.cleanup_ctx.append(self._beating)

    async def trouble(self) -> str | None:
        """A long backlog is not trouble for as long as it moves."""
        now = self._shared.now()
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                lag, silent = await vitals.due_lag(now), await installation.is_silent(now)
        except Exception as error:
            log.warning("the database does not answer", why=type(error).__name__)
            return "the database does not answer"
        if self._token.rejected:
            return "Telegram rejects the bot's token"
        if now - (self._updates.deaf_since or now) > DEAF_AFTER:
            return "Telegram's updates are not coming in"
        if min(lag, now - self._worker.last_worked_at) > STUCK_AFTER:
            return "the worker is stuck"
        return "nothing is being written to the database" if silent else None

    async def _health(self, _: web.Request) -> web.Response:
        trouble = await self.trouble()
        return web.json_response({"status": trouble or "ok"}, status=503 if trouble else 200)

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
