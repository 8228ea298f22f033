"""The lanes in hand. Each job has slots of its own for each creator, so that one backlog delays no other."""

import asyncio
from collections import Counter
from typing import NamedTuple

LANES_PER_JOB = 16
"""A failed renewal is four calls in a row, so this many reach Stripe's limit while a call takes under 150 ms."""
CROWDED = 4 * LANES_PER_JOB
"""While a job has this many lanes in hand, a creator who has one of them gets no more."""


class Queue(NamedTuple):
    place: int
    creator_id: int


class Slots:
    def __init__(self) -> None:
        self._running: dict[str, tuple[Queue, asyncio.Task[None]]] = {}
        self._by_queue = Counter[Queue]()
        self._by_job = Counter[int]()

    def __bool__(self) -> bool:
        return bool(self._running)

    def __contains__(self, lane: str) -> bool:
        return lane in self._running

    def has_room(self, queue: Queue) -> bool:
        return self._by_queue[queue] < (LANES_PER_JOB if self._by_job[queue.place] < CROWDED else 1)

    def take(self, queue: Queue, lane: str, task: asyncio.Task[None]) -> None:
        self._running[lane] = queue, task
        self._count(queue, +1)

    def free_finished(self) -> None:
        """Raises what a task has raised."""
        for lane in [lane for lane, (_, task) in self._running.items() if task.done()]:
            queue, task = self._running.pop(lane)
            self._count(queue, -1)
            task.result()

    async def drain(self) -> None:
        await asyncio.gather(*(task for _, task in self._running.values()), return_exceptions=True)

    def _count(self, queue: Queue, by: int) -> None:
        self._by_queue[queue] += by
        self._by_job[queue.place] += by
