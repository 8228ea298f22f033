"""Which creator a person has come for. A creator's own bot is theirs alone, and the shared one must work it out."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from billing import people
from billing.platform import whose
from billing.records import walls
from billing.records.models import Person
from billing.services import Services
from billing.views import Profile

T = TypeVar("T")


@dataclass(frozen=True)
class Caller:
    creator_id: int
    """Whose thing they named. Failing that the one whose team they are on, the first to know them, or the house."""
    shops: tuple[int, ...]
    """Those who sell through this bot and know them. What a buyer asks about themselves is asked of each."""
    circle: tuple[int, ...]
    """All for whom this bot speaks to them: those, and the one whose team they are on."""
    chosen_language: str | None = None

    async def at_each_shop(self, ask: Callable[[], Awaitable[Iterable[T]]]) -> list[T]:
        return [each for answer in await _within_each(self.shops, ask) for each in answer]

    async def all_round(self, do: Callable[[], Awaitable[T]]) -> list[T]:
        return await _within_each(self.circle, do)


async def place(host: Services, telegram_id: int, named: int | None) -> Caller:
    """`host` is the creator whose bot it is, and `named` the one whose link, button or chat brought them."""
    if not host.creator.is_house:
        return Caller(host.creator.id, (host.creator.id,), (host.creator.id,))
    known, team = await whose.acquaintances(telegram_id), await whose.team(telegram_id)
    shops = [each.creator_id for each in known if each.bot_id is None]
    creator_id = named or team or next(iter(shops), host.creator.id)
    circle = tuple(dict.fromkeys(filter(None, [creator_id, team, *shops])))
    choices = (each.chosen_language for each in known if each.creator_id in circle)
    is_new = all(each.creator_id != creator_id for each in known)
    return Caller(creator_id, (*shops, *[creator_id] * is_new), circle, next(filter(None, choices), None))


async def greet(caller: Caller, profile: Profile, *, joining: bool) -> Profile:
    """Bring each row of theirs up to date. Someone who has erased their data is met anew only where they join."""
    for creator_id in caller.circle[1:]:
        with walls.within(creator_id):
            await people.meet_in_passing(profile)
    if caller.chosen_language and not await Person.exists(telegram_id=profile.telegram_id):
        await people.meet(profile)
        await people.choose_language(profile.telegram_id, caller.chosen_language)
    return await (people.meet if joining else people.meet_in_passing)(profile)


async def _within_each(creator_ids: Iterable[int], do: Callable[[], Awaitable[T]]) -> list[T]:
    answers = []
    for creator_id in creator_ids:
        with walls.within(creator_id):
            answers.append(await do())
    return answers
