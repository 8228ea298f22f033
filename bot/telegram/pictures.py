"""Offers' pictures, for the storefront. Telegram's address for a file holds the bot's token, so we serve a copy."""

import asyncio
from datetime import datetime, timedelta

from aiohttp import ClientError

from billing.platform.values import OwnBot
from billing.ports import Clock, TryLater
from bot.telegram.client import REFUSALS
from bot.telegram.fleet import Fleet

MOST_BYTES = 32 * 1024 * 1024
DOWNLOAD_SECONDS = 10
REST = timedelta(minutes=1)
"""After a failure, so that visits cannot spend the bot's ration of calls."""


class Pictures:
    def __init__(self, fleet: Fleet, clock: Clock) -> None:
        self._fleet = fleet
        self._clock = clock
        self._kept: dict[str, bytes] = {}
        self._resting_until: dict[str, datetime] = {}
        self._fetching: dict[str, asyncio.Task[None]] = {}

    async def of(self, bot: OwnBot | None, file_id: str) -> bytes | None:
        now = self._clock.now()
        if file_id not in self._kept and self._resting_until.get(file_id, now) <= now:
            if file_id not in self._fetching:
                self._fetching[file_id] = asyncio.create_task(self._fetch(bot, file_id))
            await asyncio.shield(self._fetching[file_id])
        return self._kept.get(file_id)

    async def _fetch(self, bot: OwnBot | None, file_id: str) -> None:
        try:
            file = await self._fleet.bot_for(bot).download(file_id, timeout=DOWNLOAD_SECONDS)
        except (*REFUSALS, TryLater, ClientError, TimeoutError):  # Not logged: some quote the address.
            self._resting_until[file_id] = self._clock.now() + REST
        else:
            self._keep(file_id, file.read() if file else b"")
        finally:
            del self._fetching[file_id]

    def _keep(self, file_id: str, content: bytes) -> None:
        """The oldest make room."""
        self._kept[file_id] = content
        while sum(map(len, self._kept.values())) > MOST_BYTES:
            del self._kept[next(iter(self._kept))]
