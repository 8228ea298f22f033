"""Where turns at a rate limit are booked: in Redis when there is one, so that every process draws on the same."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import structlog
from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

from billing.work.pacing import LocalTurns, Turns

TIMEOUT_SECONDS = 0.5
ALONE_SECONDS = 5
"""How long Redis is left alone after it fails, so that its timeout does not delay every call."""
log = structlog.get_logger()

# In microseconds, by Redis's own clock, since the machines' clocks differ.
_BOOK = """
local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]
local wait = math.max((redis.call('GET', KEYS[1]) or 0) - now, 0)
redis.call('SET', KEYS[1], now + wait + ARGV[1], 'PX', math.ceil((wait + ARGV[1]) / 1000))
return wait
"""


@asynccontextmanager
async def opened(redis_url: str | None, installation_id: str) -> AsyncIterator[Turns]:
    if redis_url is None:
        yield LocalTurns()
        return
    # The one retry replaces a connection that Redis has closed.
    async with Redis.from_url(
        redis_url, socket_timeout=TIMEOUT_SECONDS, socket_connect_timeout=TIMEOUT_SECONDS, retry=Retry(NoBackoff(), 1)
    ) as redis:
        yield _SharedTurns(redis, f"doorkeep:{installation_id}:turns")


class _SharedTurns:
    """While Redis is down each process keeps to the limit by itself, and backs off if together they pass it."""

    def __init__(self, redis: Redis, prefix: str) -> None:
        self._book = redis.register_script(_BOOK)
        self._prefix = prefix
        self._local = LocalTurns()
        self._alone_until = 0.0

    async def book(self, name: str, seconds: float) -> float:
        if time.monotonic() >= self._alone_until:
            try:
                return int(await self._book([f"{self._prefix}:{name}"], [round(seconds * 1e6)])) / 1e6
            except RedisError as error:
                log.warning("rate limits are not shared while Redis is down", why=type(error).__name__)
                self._alone_until = time.monotonic() + ALONE_SECONDS
        return await self._local.book(name, seconds)
