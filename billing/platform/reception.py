"""Which creator a person has come for. A creator's own bot is theirs alone, and the shared one must work it out."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import TypeVar

from billing.platform import whose
from billing.records import walls
from billing.records.models import Person
from billing.roster import people
from billing.services import Services
from billing.views import Profile

T = TypeVar("T")


@dataclass(frozen=True)
class Caller:
    creator_id: int
    """Whose thing they named. Failing that the one whose team they are on, the last that they came to, or the house."""
    shops: tuple[int, ...]
    """Those who sell through this bot and to whom they have come, the latest last."""
    circle: tuple[int, ...]
    """All whom they deal with through this bot: those, and the one whose team they are on."""
    listers: tuple[int, ...] = ()
    """Others on this bot who have their id. Anyone can type an id, so these learn nothing and stand in no way."""
    chosen_language: str | None = None
    is_arriving: bool = False
    """They named another creator than the last that they came to."""

    async def at_each_shop(self, ask: Callable[[], Awaitable[Iterable[T]]]) -> list[T]:
        return [each for answer in await _within_each(self.shops, ask) for each in answer]

    async def wherever_known(self, ask: Callable[[], Awaitable[Iterable[T]]]) -> list[T]:
        """For what is theirs, such as a membership that was imported."""
        return [each for answer in await _within_each((*self.shops, *self.listers), ask) for each in answer]

    async def all_round(self, do: Callable[[], Awaitable[T]]) -> list[T]:
        return await _within_each((*self.circle, *self.listers), do)

    async def in_circle(self, do: Callable[[], Awaitable[T]]) -> list[T]:
        return await _within_each(self.circle, do)


async def place(host: Services, telegram_id: int, named: int | None, *, as_a_buyer: bool) -> Caller:
    """`host` is the creator whose bot it is, and `named` the one whose link, button or chat brought them."""
    if not host.creator.is_house:
        return Caller(host.creator.id, (host.creator.id,), (host.creator.id,))
    known, team = await whose.acquaintances(telegram_id), await whose.team(telegram_id)
    here = [each for each in known if each.bot_id is None]
    shops = [each.creator_id for each in here if each.came or each.creator_id in (host.creator.id, team, named)]
    creator_id = named or team or next(reversed(shops), host.creator.id)
    circle = tuple(dict.fromkeys(filter(None, [creator_id, team, *shops])))
    is_new = all(each.creator_id != creator_id for each in known)
    choices = (each.chosen_language for each in known if each.creator_id in circle)
    came_to = [each.creator_id for each in known if each.came]
    return Caller(
        creator_id,
        shops=(*shops, *[creator_id] * is_new),
        circle=circle,
        listers=tuple(each.creator_id for each in here if each.creator_id not in circle),
        chosen_language=next(filter(None, choices), None),
        is_arriving=as_a_buyer and named is not None and came_to[-1:] != [named],
    )


async def greet(caller: Caller, profile: Profile, now: datetime, *, joining: bool) -> Profile:
    """Bring each row of theirs up to date. Someone who has erased their data is met anew only where they join."""
    await _within_each(caller.circle[1:], partial(people.meet_in_passing, profile))
    await _within_each(caller.listers, partial(people.note_language, profile))
    if caller.chosen_language and not await Person.exists(telegram_id=profile.telegram_id):
        await people.meet(profile)
        await people.choose_language(profile.telegram_id, caller.chosen_language)
    met = await (people.meet if joining else people.meet_in_passing)(profile)
    if caller.is_arriving:
        await people.note_coming(profile.telegram_id, now)
    return met


async def _within_each(creator_ids: Iterable[int], do: Callable[[], Awaitable[T]]) -> list[T]:
    answers = []
    for creator_id in creator_ids:
        with walls.within(creator_id):
            answers.append(await do())
    return answers
