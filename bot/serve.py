"""`doorkeep serve`: one process, which is the whole app."""

import asyncio
import gc
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import structlog
from aiohttp import web

from billing.operations import installation
from bot import sharing
from bot.daily_backup import DailyBackup
from bot.scheduler import SystemClock, keep_working
from bot.settings import BadSettings, Settings
from bot.telegram.polling import poll, poll_own_bots
from bot.wiring import Doorkeep, assembled

log = structlog.get_logger()


async def serve(settings: Settings) -> None:
    """Run until SIGTERM or Ctrl-C, then finish the work in flight."""
    gc.freeze()  # What has been imported is most of the heap, and walking it again would stall the loop.
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)

    async with sharing.admitted(settings), assembled(settings, SystemClock()) as doorkeep:
        if settings.on_sqlite:
            await installation.free_lanes()
        await _run(doorkeep, settings, stop)


async def _run(doorkeep: Doorkeep, settings: Settings, stop: asyncio.Event) -> None:
    async with _listening(doorkeep.app, settings), asyncio.TaskGroup() as tasks:
        tasks.create_task(keep_working(doorkeep.shared, doorkeep.worker))
        endless = [tasks.create_task(sharing.keep_up(doorkeep.shared))]
        endless.append(
            tasks.create_task(
                DailyBackup(doorkeep.shared, doorkeep.links, doorkeep.fleet.shared, settings).keep_making()
            )
        )
        if settings.telegram_mode == "polling":
            endless.append(tasks.create_task(poll(doorkeep.fleet.shared, doorkeep.updates)))
            endless.append(tasks.create_task(poll_own_bots(doorkeep.fleet, doorkeep.updates_of)))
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
