"""What the people and the faults of one run have in common."""

import heapq
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, time, timedelta
from functools import cached_property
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
    deeds: Deeds = field(default_factory=Deeds)
    offers: list[Offer] = field(default_factory=list)
    buyers: list[Buyer] = field(default_factory=list)
    trial_cards: list[tuple[Offer, str]] = field(default_factory=list)
    """The numbers of the cards that have been given for a trial."""
    calm: bool = False
    """The faults are over, and nobody begins anything new."""
    _coming: list[tuple[datetime, int, Happening]] = field(default_factory=list)
    _order: Iterator[int] = field(default_factory=count)

    @cached_property
    def books(self) -> Books:
        return Books(self.world.stripe, self.deeds.orders, self.deeds.arrivals)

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

    def end_of_day(self, days_ahead: int) -> datetime:
        return datetime.combine(self.world.clock.now() + timedelta(days_ahead), time.max, UTC)

    def after(self, delay: timedelta, happening: Happening) -> None:
        heapq.heappush(self._coming, (self.world.clock.now() + delay, next(self._order), happening))

    def later(self, delay: timedelta, happening: Happening) -> None:
        """Unless the faults are over by then."""
        self.after(delay, lambda: None if self.calm else happening())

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
