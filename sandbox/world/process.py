"""Doorkeep, running. It does what `doorkeep serve` does, but when it is told to and not in real time."""

import asyncio
import contextvars
import socket
from collections.abc import Container, Coroutine
from dataclasses import replace
from datetime import datetime
from typing import Any, Self, TypeVar

from billing import creators, jobs
from billing.records import walls
from billing.services import Services
from bot.settings import Settings
from bot.wiring import Doorkeep, assembled
from sandbox.clock import MovableClock
from sandbox.loopback import serving

T = TypeVar("T")


class Process:
    doorkeep: Doorkeep
    _task: asyncio.Task[None]
    _context: contextvars.Context

    def __init__(self, clock: MovableClock) -> None:
        self._clock = clock
        self._stopping = asyncio.Event()
        self._chores_due = dict.fromkeys(jobs.CHORES, clock.now())

    @classmethod
    async def started(cls, settings: Settings, clock: MovableClock, port: socket.socket) -> Self:
        """It lives in a task of its own, because its database is open only to the task that opened it."""
        process, ready = cls(clock), asyncio.get_running_loop().create_future()

        async def live() -> None:
            async with assembled(settings, clock) as process.doorkeep, serving(process.doorkeep.app, port):
                process._context = contextvars.copy_context()
                ready.set_result(None)
                await process._stopping.wait()

        process._task = asyncio.create_task(live())
        await asyncio.wait([process._task, ready], return_when=asyncio.FIRST_COMPLETED)
        if process._task.done():
            process._task.result()
        return process

    async def stop(self) -> None:
        self._stopping.set()
        await self._task

    async def work(self, without: Container[jobs.Chore] = ()) -> None:
        """Do the chores whose turn has come, and everything that is due."""
        now = self._clock.now()
        for chore in [chore for chore, due_at in self._chores_due.items() if due_at <= now and chore not in without]:
            self._chores_due[chore] = now + jobs.CHORES[chore]
            await self.beside(jobs.do(self.doorkeep.shared, chore))
        await self.beside(self.doorkeep.worker.run_due())

    async def run_another_worker(self) -> None:
        """It shares the database with the first, and knows nothing of what that one has in hand."""
        shared = replace(self.doorkeep.shared, work_arrived=asyncio.Event(), hurried={})
        await self.beside(jobs.worker_for(shared, self.doorkeep.read_update).run_due())

    async def next_due(self) -> datetime | None:
        return await self.beside(self.doorkeep.worker.next_due())

    def next_turn_of(self, chore: jobs.Chore) -> datetime:
        return self._chores_due[chore]

    async def services(self, creator_id: int | None = None) -> Services:
        shared = self.doorkeep.shared
        return shared.outfit(shared, await self.inside(creators.in_hand(), creator_id))

    async def inside(self, call: Coroutine[Any, Any, T], creator_id: int | None = None) -> T:
        """Within a creator's walls, by default the house's."""

        async def walled() -> T:
            with walls.within(creator_id or self.doorkeep.shared.platform.house_id):
                return await call

        return await self.beside(walled())

    async def beside(self, call: Coroutine[Any, Any, T]) -> T:
        """As `serve` starts its own work: with the database open, and within nobody's walls."""
        return await asyncio.create_task(call, context=self._context.copy())
