"""Taking from the product what a seed cannot decide: threads, the machine's clock and the system's random numbers."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from random import Random
from typing import Any
from unittest.mock import Mock, patch

from sandbox.chaos.loop import SimulatedLoop


@contextmanager
def seeded(seed: int, loop: SimulatedLoop, after_commit: Callable[[], None]) -> Iterator[None]:
    replacements = {
        "secrets.token_bytes": Random(f"secrets {seed}").randbytes,
        "aiohttp.connector.monotonic": loop.time,
        "socket.getfqdn": lambda: "localhost",
        "aiosqlite.core.Thread": Mock(),
        "aiosqlite.core.SimpleQueue": lambda: _AtOnce(after_commit),
        # So that an offer of five members can trip the brake.
        "billing.operations.holds.BRAKE_FLOOR": 1,
        # The same patience in fewer queries.
        "billing.work.lease._POLL": timedelta(milliseconds=500),
    }
    with ExitStack() as stack:
        for name, replacement in replacements.items():
            stack.enter_context(patch(name, replacement))
        yield


class _AtOnce:
    """In place of the queue to aiosqlite's thread. The caller still yields to other tasks before it has its answer."""

    def __init__(self, after_commit: Callable[[], None]) -> None:
        self._after_commit = after_commit

    def put_nowait(self, job: tuple[asyncio.Future[Any] | None, Callable[[], Any]]) -> None:
        future, statement = job
        if future:
            future.get_loop().call_soon(self._run, future, statement)

    def _run(self, future: asyncio.Future[Any], statement: Callable[[], Any]) -> None:
        answer: Callable[[Any], None]
        try:
            answer, result = future.set_result, statement()
        except Exception as error:
            answer, result = future.set_exception, error
        if not future.done():
            answer(result)
        if getattr(statement, "func", statement).__name__ == "commit":
            self._after_commit()
