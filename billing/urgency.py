"""Whether someone is waiting for the task in hand. They are, unless it has said otherwise."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

_urgent = ContextVar[Callable[[], bool]]("urgent", default=lambda: True)


def is_urgent() -> bool:
    return _urgent.get()()


@contextmanager
def urgency(urgent: bool | Callable[[], bool]) -> Iterator[None]:
    """A function is asked each time, since someone may begin to wait for work that is already in hand."""
    outer = _urgent.set(urgent if callable(urgent) else lambda: urgent)
    try:
        yield
    finally:
        _urgent.reset(outer)


class UrgentFirstLock(asyncio.Lock):
    """Bulk work joins the queue one task at a time, so it keeps moving and at most one is ahead of an urgent task."""

    def __init__(self) -> None:
        super().__init__()
        self._bulk = asyncio.Lock()

    async def acquire(self) -> Literal[True]:
        if is_urgent():
            return await super().acquire()
        async with self._bulk:
            return await super().acquire()
