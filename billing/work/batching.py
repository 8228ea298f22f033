"""Group commit: whatever arrives during one write is written by the next."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Batcher(Generic[Item]):
    """There is no timer, so an item that comes alone is written at once."""

    _next_write: asyncio.Task[int]

    def __init__(self, write: Callable[[list[Item]], Awaitable[None]]) -> None:
        self._write = write
        self._waiting: list[Item] = []
        self._writing = asyncio.Lock()

    async def write(self, item: Item) -> int:
        """Gives the size of the item's batch once that is written, and raises if that failed."""
        if not self._waiting:
            self._next_write = asyncio.create_task(self._write_waiting())
        self._waiting.append(item)
        return await asyncio.shield(self._next_write)

    async def _write_waiting(self) -> int:
        async with self._writing:
            batch, self._waiting = self._waiting, []
            await self._write(batch)
        return len(batch)
