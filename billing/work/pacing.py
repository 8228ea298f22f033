"""Spacing calls out to stay within a service's rate limit, with someone who is waiting ahead of bulk work."""

import asyncio
import time
from collections import defaultdict
from dataclasses import dataclass
from typing import Protocol

from billing.ports import Clock
from billing.urgency import is_urgent

HEAD_START = 2
"""An urgent call may go this many turns early. Bulk work then waits that much longer."""


@dataclass(frozen=True)
class Rate:
    name: str
    per_second: float
    burst: int = 0
    """Any call may go this many turns early."""


class Turns(Protocol):
    async def book(self, name: str, seconds: float) -> float:
        """Take the next free turn, of this length, and give the seconds until it begins."""


class LocalTurns:
    def __init__(self) -> None:
        self._free_at: dict[str, float] = {}

    async def book(self, name: str, seconds: float) -> float:
        now = time.monotonic()
        begins_at = max(self._free_at.get(name, now), now)
        self._free_at[name] = begins_at + seconds
        return begins_at - now


class Pacer:
    def __init__(self, clock: Clock, turns: Turns) -> None:
        self._clock = clock
        self._turns = turns
        self._bulk: defaultdict[Rate, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def wait(self, rate: Rate) -> None:
        """Bulk work books one turn at a time, so an urgent call never finds a queue ahead of it."""
        if is_urgent():
            await self._take_turn(rate, early=rate.burst + HEAD_START)
        else:
            async with self._bulk[rate]:
                await self._take_turn(rate, early=rate.burst)

    async def _take_turn(self, rate: Rate, *, early: int) -> None:
        turn = 1 / rate.per_second
        if (seconds := await self._turns.book(rate.name, turn) - early * turn) > 0:
            await self._clock.sleep(seconds)
