"""Long polling. Asking for the next offset is what confirms an update, so it is stored first."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

import structlog
from aiogram import Bot
from aiogram.methods import TelegramMethod

from billing.platform import own_bots
from billing.platform.values import OwnBot
from billing.ports import TryLater
from billing.records import database
from bot.telegram.client import TIMEOUT_SECONDS
from bot.telegram.fleet import Fleet
from bot.telegram.updates import WANTED, RawUpdate, Updates

POLL_SECONDS = range(20, 40)
"""Bots wait for different times, or the polls of all the quiet ones would end at once and stall the process."""
LONGEST_PAUSE_SECONDS = 30
ROLL_CALL_SECONDS = 1
log = structlog.get_logger()


class GetRawUpdates(TelegramMethod[list[RawUpdate]]):
    __returning__ = list[RawUpdate]
    __api_method__ = "getUpdates"

    offset: int | None
    timeout: int
    allowed_updates: list[str]


async def poll(bot: Bot, updates: Updates) -> NoReturn:
    async with asyncio.TaskGroup() as answering:
        await _poll(bot, updates, answering)


async def _poll(bot: Bot, updates: Updates, answering: asyncio.TaskGroup) -> NoReturn:
    offset, pause, seconds = None, 0.5, POLL_SECONDS[bot.id % len(POLL_SECONDS)]
    while True:
        try:
            asking = GetRawUpdates(offset=offset, timeout=seconds, allowed_updates=WANTED)
            batch = await bot(asking, request_timeout=seconds + TIMEOUT_SECONDS)
            for update in batch:
                answering.create_task(updates.answer_at_once(update))
            await updates.store(batch)
            updates.deaf_since = None
            # After a quiet week the ids start afresh, so an offset is used only once.
            offset, pause = batch[-1]["update_id"] + 1 if batch else None, 0.5
        except Exception as error:
            updates.note_deaf()
            log.warning("polling failed", bot=bot.id, why=str(error), exc_info=not isinstance(error, TryLater))
            asked = error.after if isinstance(error, TryLater) else None
            await asyncio.sleep(max(asked.total_seconds() if asked else 0, pause))
            pause = min(pause * 2, LONGEST_PAUSE_SECONDS)


async def poll_own_bots(fleet: Fleet, updates_of: Callable[[int, int], Updates]) -> NoReturn:
    """Each in a task of its own, for as long as it is some creator's and its token works."""
    polls: dict[OwnBot, asyncio.Task[NoReturn]] = {}
    async with asyncio.TaskGroup() as tasks:
        while True:
            with suppress(*database.ERRORS):  # The worker reports a database that is out of reach.
                wanted = await own_bots.listening()
                for gone in polls.keys() - wanted.values():
                    polls.pop(gone).cancel()
                for creator_id, own in wanted.items():
                    if own not in polls:
                        polls[own] = tasks.create_task(poll(fleet.bot_for(own), updates_of(creator_id, own.id)))
            await asyncio.sleep(ROLL_CALL_SECONDS)
