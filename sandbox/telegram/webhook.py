"""Posting queued updates to a bot's webhook."""

import asyncio
from dataclasses import dataclass, field

import aiohttp

from sandbox.clock import MovableClock
from sandbox.telegram.updates import UpdateQueue
from sandbox.telegram.wire import Json, is_loopback

SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"


@dataclass
class Webhook:
    url: str
    secret: str
    max_connections: int
    last_error: str | None = None
    last_error_unix: int | None = None
    failing: bool = False
    """Whether the latest post was refused."""
    _delivering: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def deliver(self, updates: UpdateQueue, clock: MovableClock, *, twice: bool = False) -> int:
        """Post each waiting update, and return how many were accepted."""
        accepted = 0
        async with self._delivering, aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=60)) as session:
            for update in updates.waiting():
                if twice:
                    await self._post(session, update)
                if error := await self._post(session, update):
                    self.last_error, self.last_error_unix = error, clock.unix()
                else:
                    updates.confirm(update["update_id"])
                    accepted += 1
                self.failing = error is not None
        return accepted

    async def _post(self, session: aiohttp.ClientSession, update: Json) -> str | None:
        """Return what went wrong, if anything did."""
        if not is_loopback(self.url):
            return "The stand-in delivers to loopback addresses only"
        headers = {SECRET_HEADER: self.secret} if self.secret else {}
        try:
            async with session.post(self.url, json=update, headers=headers, allow_redirects=False) as reply:
                if 200 <= reply.status < 300:
                    return None
                return f"Wrong response from the webhook: {reply.status} {reply.reason}"
        except TimeoutError:
            return "Read timeout expired"
        except aiohttp.ClientError:
            return "Connection refused"
