"""Whether someone is waiting for the task in hand. They are, unless it has said otherwise."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

_urgent = ContextVar("urgent", default=True)


def is_urgent() -> bool:
    return _urgent.get()


@contextmanager
def urgency(urgent: bool) -> Iterator[None]:
    outer = _urgent.set(urgent)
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
