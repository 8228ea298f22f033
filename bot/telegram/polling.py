"""Long polling. Asking for the next offset is what confirms an update, so it is stored first."""

import asyncio
from typing import NoReturn

import structlog
from aiogram import Bot
from aiogram.methods import TelegramMethod

from billing.ports import TryLater
from bot.telegram.client import TIMEOUT_SECONDS
from bot.telegram.updates import RawUpdate, Updates

POLL_SECONDS = 30
LONGEST_PAUSE_SECONDS = 30
log = structlog.get_logger()


class GetRawUpdates(TelegramMethod[list[RawUpdate]]):
    __returning__ = list[RawUpdate]
    __api_method__ = "getUpdates"

    offset: int | None
    timeout: int
    allowed_updates: list[str]


async def poll(bot: Bot, updates: Updates) -> NoReturn:
    offset, pause = None, 0.5
    while True:
        try:
            asking = GetRawUpdates(offset=offset, timeout=POLL_SECONDS, allowed_updates=updates.wanted)
            batch = await bot(asking, request_timeout=POLL_SECONDS + TIMEOUT_SECONDS)
            await updates.store(batch)
            updates.deaf_since = None
            # After a quiet week the ids start afresh, so an offset is used only once.
            offset, pause = batch[-1]["update_id"] + 1 if batch else None, 0.5
        except Exception as error:
            updates.note_deaf()
            log.warning("polling failed", why=str(error), exc_info=not isinstance(error, TryLater))
            asked = error.after if isinstance(error, TryLater) else None
            await asyncio.sleep(asked.total_seconds() if asked else pause)
            pause = min(pause * 2, LONGEST_PAUSE_SECONDS)
