"""A member says that an adoptee is theirs, by its link or by a code."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from billing import creators
from billing.adopting import codes, tying
from billing.adopting.noticing import look_at
from billing.adopting.showing import adoptee_view
from billing.adopting.values import AdopteeView, ClaimRefusal, Tie
from billing.errors import Denied
from billing.memberships.review import review_now
from billing.platform.reception import Caller
from billing.ports import TryLater
from billing.records.database import atomic
from billing.records.models import Adoptee, Membership, Person
from billing.services import Services, Shared
from billing.tokens import is_token
from billing.work.lease import buyer_lane, holding


@dataclass(frozen=True)
class Claim:
    offer_name: str
    is_duplicate: bool


async def any_unclaimed(offer_code: str) -> bool:
    return await Adoptee.exists(offer__code=offer_code, tie=Tie.UNCLAIMED)


@asynccontextmanager
async def likeliest_shop(shared: Shared, caller: Caller) -> AsyncIterator[Services]:
    """The last that they came to of those with something to claim. To go by the address would tell who buys where."""
    waiting = await caller.at_each_shop(lambda: Adoptee.filter(tie=Tie.UNCLAIMED).limit(1))
    async with creators.serving(shared, waiting[-1].creator_id if waiting else caller.creator_id) as services:
        yield services


async def behind_link(token: str, telegram_id: int) -> AdopteeView:
    """Changes nothing. It is either free, or already this person's."""
    return await adoptee_view(await _open_to(token, await Person.get(telegram_id=telegram_id)))


async def by_link(services: Services, token: str, telegram_id: int) -> list[Claim]:
    services.throttle.count(telegram_id, services.now())
    person = await Person.get(telegram_id=telegram_id)
    return await _claim(services, [await _open_to(token, person)], person)


async def by_code(services: Services, typed: str, telegram_id: int) -> list[Claim]:
    """Everything that is billed to the address and is not yet someone's."""
    person = await Person.get(telegram_id=telegram_id)
    adoptees = await codes.claimable_at(await codes.proven_mailbox(typed, person, services.now()))
    return await _claim(services, tying.best_first(adoptees), person)


async def _claim(services: Services, adoptees: Sequence[Adoptee], person: Person) -> list[Claim]:
    claims = []
    for adoptee in adoptees:
        async with holding(services, buyer_lane(adoptee.creator_id, person.id)):
            tied = await _take(services, adoptee.token, person)
            if tied:
                with suppress(TryLater):  # It is theirs, and the worker sees it through.
                    await review_now(services, await Membership.get(offer_id=adoptee.offer_id, person=person))
        claims.append(Claim((await adoptee_view(adoptee)).offer_name, is_duplicate=not tied))
    return claims


@atomic
async def _take(services: Services, token: str, person: Person) -> bool:
    """Transactions take turns, so of two people who race, the second finds it taken."""
    adoptee, now = await _open_to(token, person), services.now()
    if await tying.tie_unless_duplicate(adoptee, person, now, by=person.telegram_id):
        return True
    await look_at(adoptee.customer_id, now)  # Which tells the owners.
    return False


async def _open_to(token: str, person: Person) -> Adoptee:
    adoptee = await Adoptee.get_or_none(token=token) if is_token(token) else None
    if adoptee is None:
        raise Denied(ClaimRefusal.UNKNOWN)
    if adoptee.tie in (Tie.TIED, Tie.NAMED) and adoptee.person_id != person.id:
        raise Denied(ClaimRefusal.TAKEN)
    return adoptee
