"""`doorkeep serve`: the one process."""

import asyncio
import gc
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import structlog
from aiohttp import web

from bot.scheduler import SystemClock, keep_working
from bot.settings import BadSettings, Settings
from bot.telegram.polling import poll
from bot.wiring import assembled

log = structlog.get_logger()


async def serve(settings: Settings) -> None:
    """Run until SIGTERM or Ctrl-C, then finish the work in flight."""
    gc.freeze()  # What has been imported is most of the heap, and walking it again would stall the loop.
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)

    async with (
        assembled(settings, SystemClock()) as doorkeep,
        _listening(doorkeep.app, settings),
        asyncio.TaskGroup() as tasks,
    ):
        tasks.create_task(keep_working(doorkeep.services, doorkeep.worker))
        polling = settings.telegram_mode == "polling" and tasks.create_task(poll(doorkeep.bot, doorkeep.updates))
        log.info("serving", bot=doorkeep.services.links.bot_username, host=settings.host, port=settings.port)
        await stop.wait()
        log.info("stopping")
        if polling:
            polling.cancel()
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
