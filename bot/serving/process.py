"""One process, which is the whole app."""

import asyncio
import gc
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import structlog
from aiohttp import web

from billing.operations import installation
from bot.backups.daily import DailyBackup
from bot.clock import SystemClock
from bot.errors import BadSettings
from bot.serving import sharing
from bot.serving.scheduler import keep_up, keep_working
from bot.settings import Settings
from bot.telegram.polling import poll, poll_own_bots
from bot.wiring import Doorkeep, assembled

log = structlog.get_logger()


async def serve(settings: Settings) -> None:
    """Run until SIGTERM or Ctrl-C, then finish the work in flight."""
    gc.freeze()  # What has been imported is most of the heap, and walking it again would stall the loop.
    gc.set_threshold(20_000)  # At the default, every storm has a full collection.
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)

    async with sharing.admitted(settings), assembled(settings, SystemClock()) as doorkeep:
        if settings.on_sqlite:
            await installation.free_lanes()
        await _run(doorkeep, settings, stop)


async def _run(doorkeep: Doorkeep, settings: Settings, stop: asyncio.Event) -> None:
    shared, bot = doorkeep.shared, doorkeep.fleet.shared
    async with _listening(doorkeep.app, settings), asyncio.TaskGroup() as tasks:
        tasks.create_task(keep_working(shared, doorkeep.worker))
        loops = [keep_up(shared), DailyBackup(shared, doorkeep.links, bot, settings).keep_making()]
        if settings.telegram_mode == "polling":
            loops += [poll(bot, doorkeep.updates), poll_own_bots(doorkeep.fleet, doorkeep.updates_of)]
        endless = [tasks.create_task(loop) for loop in loops]
        log.info("serving", bot=doorkeep.links.bot_username, host=settings.host, port=settings.port)
        await stop.wait()
        log.info("stopping")
        for task in endless:
            task.cancel()
        doorkeep.worker.stop()


@asynccontextmanager
async def _listening(app: web.Application, settings: Settings) -> AsyncIterator[None]:
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, settings.host, settings.port).start()
        except (OSError, UnicodeError) as error:
            raise BadSettings(f"HOST and PORT cannot be listened on: {error}.") from None
        yield
    finally:
        await runner.cleanup()
