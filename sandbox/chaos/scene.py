"""What the people and the faults of one run have in common."""

import heapq
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import count
from random import Random

from sandbox.chaos.checker import Deeds, Offer
from sandbox.chaos.checker.books import Books
from sandbox.chaos.stage import Stage
from sandbox.chaos.timeline import Timeline
from sandbox.telegram import Chat
from sandbox.world import Buyer, hours

Happening = Callable[[], Awaitable[object] | None]


@dataclass
class Scene:
    world: Stage
    dice: Random
    timeline: Timeline
    books: Books
    deeds: Deeds = field(default_factory=Deeds)
    offers: list[Offer] = field(default_factory=list)
    buyers: list[Buyer] = field(default_factory=list)
    _coming: list[tuple[datetime, int, Happening]] = field(default_factory=list)
    _order: Iterator[int] = field(default_factory=count)

    @property
    def now(self) -> int:
        return self.world.clock.unix()

    @property
    def chats(self) -> list[Chat]:
        return self.world.telegram.chats

    @property
    def next_at(self) -> datetime | None:
        return self._coming[0][0] if self._coming else None

    def chance(self, probability: float) -> bool:
        return self.dice.random() < probability

    def some_hours(self, least: float, most: float) -> timedelta:
        return hours(self.dice.uniform(least, most))

    def after(self, delay: timedelta, happening: Happening) -> None:
        heapq.heappush(self._coming, (self.world.clock.now() + delay, next(self._order), happening))

    def due(self) -> Iterator[Happening]:
        while self.next_at and self.next_at <= self.world.clock.now():
            yield heapq.heappop(self._coming)[2]

    def note_trouble(self) -> None:
        self.deeds.troubled_at = self.now

    def restart_after(self, delay: timedelta) -> None:
        async def restart() -> None:
            self.timeline.note("Doorkeep", "starts")
            self.note_trouble()
            await self.world.start()

        self.after(delay, restart)
