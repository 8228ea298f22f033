"""The demo's life: one world after another on the same port, each keeping pace with real time."""

import asyncio
import signal
import socket
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from sandbox.demo import handover, past, routes
from sandbox.demo.stage import Stage, Way
from sandbox.loopback import address_of
from sandbox.world import World

TICK_SECONDS = 0.25


async def serve(reserved: socket.socket) -> None:
    """Run until SIGINT or SIGTERM."""
    stopping = asyncio.Event()
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(stop_signal, stopping.set)
    with reserved:
        reserved.listen()
        print(f"Doorkeep's demo is at {address_of(reserved)} (Ctrl+C stops it)", flush=True)
        print(f"The page opens in a few seconds, once {past.LENGTH.days} days of history have been played.", flush=True)
        await run(reserved, stopping)


async def run(listening: socket.socket, stopping: asyncio.Event, *, with_past: bool = True) -> None:
    """Each world serves a copy of the socket, so a visitor who arrives between two worlds waits and is not refused."""
    way: Way = "card"
    while not stopping.is_set():
        with TemporaryDirectory(prefix="doorkeep-demo-") as data_dir, listening.dup() as port:
            # Nothing here outlives the demo, so nothing need wait for the disk.
            database_url = f"sqlite://{data_dir}/demo.sqlite3?synchronous=OFF"
            world = World(Path(data_dir), start=datetime.now(UTC) - past.LENGTH, mail=True, database_url=database_url)
            stage = Stage(world)
            routes.add_to(world.telegram.app, stage, address_of(port))
            handover.add_to(world.stripe.app, address_of(port))
            async with world.running(port):
                await stage.set_up(way, with_past=with_past)
                await _keep_time(stage, stopping)
            way = stage.next_way


async def _keep_time(stage: Stage, stopping: asyncio.Event) -> None:
    """Doorkeep's limits on requests and payment attempts would never lift on a clock that stood still."""
    counted = int(time.monotonic())
    while not (stopping.is_set() or stage.over.is_set()):
        previous, counted = counted, int(time.monotonic())
        await stage.world.pass_time(timedelta(seconds=counted - previous))
        with suppress(TimeoutError):
            await asyncio.wait_for(stage.over.wait(), TICK_SECONDS)
