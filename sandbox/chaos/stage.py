"""A world whose Doorkeep can be killed, frozen and doubled."""

import asyncio
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

from billing.stripe.events import EVENT_TYPES
from sandbox.chaos.loop import SimulatedLoop
from sandbox.world import World
from sandbox.world.process import Process

START = datetime(2027, 1, 20, 12, tzinfo=UTC)
RUNNING_DOWN_SECONDS = 25


class Stage(World):
    event_types = EVENT_TYPES

    def __init__(self, folder: Path, empty_database: Path, seed: int, loop: SimulatedLoop, **settings: Any) -> None:
        self._files = (folder / f"{life}.sqlite3" for life in count())
        self._database = empty_database
        super().__init__(folder, start=START, seed=seed, database_url=self._copy_database(), **settings)
        self.two_workers = False
        self.dying = False
        self.thawed = asyncio.Event()
        """Clear while a call stands frozen. Its caller may have given up, but the clock must not leave it behind."""
        self.thawed.set()
        self._network = loop.network
        loop.clock = self.clock

    @property
    def is_up(self) -> bool:
        return self.process is not None and not self.dying

    def kill(self) -> None:
        """As kill -9 at this instant, until `start`.

        Tasks cannot be stopped without their `finally` blocks running. So the next process gets a copy of what has been
        committed, and this one is cut off from the network and left to run down, on a file that nobody will read.
        """
        self.dying = True
        self._network.unplug()
        self.settings = self.settings.model_copy(update={"database_url": self._copy_database()})
        if self.process:
            self.process.doorkeep.worker.stop()

    async def step_toward(self, end: datetime) -> None:
        async with self._moving:
            await self._step_toward(end)

    async def _work(self, process: Process) -> None:
        if self.two_workers and self.is_up:
            await asyncio.gather(super()._work(process), process.run_another_worker())
        if self.is_up:
            await super()._work(process)
        await self.thawed.wait()
        if self.dying:
            await asyncio.sleep(RUNNING_DOWN_SECONDS)
            await self.stop()
            self._network.plug_in()
            self.dying = False

    def _copy_database(self) -> str:
        source, self._database = self._database, next(self._files)
        with closing(sqlite3.connect(source)) as committed, closing(sqlite3.connect(self._database)) as copy:
            copy.execute("PRAGMA synchronous=OFF")
            committed.backup(copy)
        return f"sqlite://{self._database}?synchronous=OFF"
