"""What the people and the faults of one run have in common, and what belongs to one of its shops."""

import heapq
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, time, timedelta
from functools import cached_property
from itertools import count
from random import Random

from sandbox.chaos.checker import Deeds, Offer, Shop
from sandbox.chaos.checker.books import Books
from sandbox.chaos.stage import Stage
from sandbox.chaos.timeline import Timeline
from sandbox.telegram import Chat
from sandbox.world import Buyer, Creator, hours

Happening = Callable[[], Awaitable[object] | None]


class Agenda:
    def __init__(self) -> None:
        self.calm = False
        """The faults are over, and nobody begins anything new."""
        self._coming: list[tuple[datetime, int, Happening]] = []
        self._order = count()

    @property
    def next_at(self) -> datetime | None:
        return self._coming[0][0] if self._coming else None

    def add(self, at: datetime, happening: Happening) -> None:
        heapq.heappush(self._coming, (at, next(self._order), happening))

    def due(self, now: Callable[[], datetime]) -> Iterator[Happening]:
        while self.next_at and self.next_at <= now():
            yield heapq.heappop(self._coming)[2]


@dataclass(eq=False, kw_only=True)
class Backdrop:
    """The same for every shop."""

    world: Stage
    dice: Random
    timeline: Timeline
    agenda: Agenda = field(default_factory=Agenda)
    scenes: list["Scene"] = field(default_factory=list)
    people: dict[str, Buyer] = field(default_factory=dict)
    away: set[int] = field(default_factory=set)
    """Whoever is away from their phone is so for every shop."""

    @property
    def now(self) -> int:
        return self.world.clock.unix()

    @property
    def is_over(self) -> bool:
        return self.agenda.calm

    def chance(self, probability: float) -> bool:
        return self.dice.random() < probability

    def some_hours(self, least: float, most: float) -> timedelta:
        return hours(self.dice.uniform(least, most))

    def end_of_day(self, days_ahead: int) -> datetime:
        return datetime.combine(self.world.clock.now() + timedelta(days_ahead), time.max, UTC)

    def after(self, delay: timedelta, happening: Happening) -> None:
        self.agenda.add(self.world.clock.now() + delay, happening)

    def later(self, delay: timedelta, happening: Happening) -> None:
        """Unless it is all over by then."""
        self.after(delay, lambda: None if self.is_over else happening())

    def sometime(self, happening: Happening, first_day: float, last_day: float) -> None:
        self.later(timedelta(self.dice.uniform(first_day, last_day)), happening)

    def note_trouble(self, party: str | None = None) -> None:
        """Trouble with one creator's account or bot is no excuse in another's shop."""
        theirs = [scene for scene in self.scenes if party in scene.parties]
        for scene in theirs or self.scenes:
            scene.deeds.troubled_at = self.now

    def restart_after(self, delay: timedelta) -> None:
        async def restart() -> None:
            self.timeline.note("Doorkeep", "starts")
            self.note_trouble()
            await self.world.start()

        self.after(delay, restart)


@dataclass(eq=False, kw_only=True)
class Scene(Backdrop):
    """One shop."""

    creator: Creator
    """In their chat with the shared bot."""
    shop: Shop
    deeds: Deeds
    buyers: list[Buyer] = field(default_factory=list)
    trial_cards: list[tuple[Offer, str]] = field(default_factory=list)
    """The numbers of the cards that have been given for a trial."""

    @cached_property
    def books(self) -> Books:
        return Books(self.world.stripe, self.shop, self.deeds.orders, self.deeds.arrivals)

    @property
    def offers(self) -> list[Offer]:
        return self.shop.offers

    @property
    def chats(self) -> list[Chat]:
        return self.shop.chats

    @property
    def parties(self) -> dict[str, str]:
        """The Stripe account and the bot that are theirs alone, by their ids."""
        account = {self.shop.account_id: "account"} if self.shop.account_id else {}
        return account | ({} if self.shop.bot is self.world.telegram.bot else {str(self.shop.bot.id): "bot"})

    @property
    def is_over(self) -> bool:
        return super().is_over or self.deeds.tenancy.gone

    def meet(self, name: str) -> Buyer:
        """In their chat with this shop's bot. One name is one person, in however many shops."""
        if name not in self.people:
            self.people[name] = self.world.add_buyer(name)
        return self.people[name].at(self.shop.bot)
