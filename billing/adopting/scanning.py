"""The worker's side of an adoption. Each step is small and is saved whole, so a crash repeats one at most."""

from collections.abc import Sequence
from datetime import datetime
from typing import assert_never

from billing.adopting import counting, tying
from billing.adopting.naming import is_ours
from billing.adopting.showing import adoption_view, plans_of
from billing.adopting.taking import picked_ids, take
from billing.adopting.values import Health, Sale, Stage, Tie
from billing.records.database import atomic, change
from billing.records.models import Adoptee, Adoption
from billing.roster import people
from billing.services import Services

AT_ONCE = 20
"""In one transaction, which whoever is talking to the bot waits for."""


async def advance(services: Services, adoption: Adoption) -> datetime | None:
    match adoption.stage:
        case Stage.COUNTING | Stage.READING:
            await _read_page(services, adoption)
        case Stage.TYING:
            await _tie_some(adoption, services.now())
        case Stage.PREVIEWED | Stage.DONE:
            await _tell(services, adoption)
            return None
        case Stage.CHOOSING:
            return None
        case _:
            assert_never(adoption.stage)
    return services.now()


async def _read_page(services: Services, adoption: Adoption) -> None:
    """A subscription that holds two of the prices is met twice, and counts under the first."""
    price_ids, place = picked_ids(adoption), adoption.prices_read
    page, cursor = await services.own_sales.at_price(price_ids[place], adoption.cursor)
    sales = [sale for sale in page if set(sale.price_ids).isdisjoint(price_ids[:place])]
    progress: dict[str, object] = {"cursor": cursor, "prices_read": place + (cursor is None)}
    if adoption.stage is Stage.COUNTING:
        progress |= await counting.counted(adoption, sales, services.installation_id)
    else:
        running = [sale for sale in sales if sale.health and not is_ours(sale, services.installation_id)]
        for first in range(0, len(running), AT_ONCE):
            await _take_some(adoption, price_ids[place], running[first : first + AT_ONCE])
    if progress["prices_read"] == len(price_ids):
        progress |= {"stage": Stage.PREVIEWED if adoption.stage is Stage.COUNTING else Stage.TYING, "payers": []}
    await change(adoption, **progress)


@atomic
async def _take_some(adoption: Adoption, price_id: str, sales: Sequence[Sale]) -> None:
    (plan,) = (plan for plan in await plans_of(adoption) if plan.stripe_price_id == price_id)
    for sale in sales:
        await take(sale, plan, trusts_user_id=adoption.trusts_user_id, is_news=False)


@atomic
async def _tie_some(adoption: Adoption, now: datetime) -> None:
    """Only once all are read, and the healthiest first, so that nobody is held to the worse of two subscriptions."""
    named = Adoptee.filter(offer_id=adoption.offer_id, tie=Tie.NAMED).order_by("id")
    for health in Health:
        if adoptees := await named.filter(health=health).limit(AT_ONCE).select_related("person"):
            for adoptee in adoptees:
                assert adoptee.person, "a named adoptee has its person"
                await tying.tie_unless_duplicate(adoptee, adoptee.person, now, by=adoption.actor_id, quietly=True)
            return
    await change(adoption, stage=Stage.DONE)


async def _tell(services: Services, adoption: Adoption) -> None:
    view = await adoption_view(adoption)
    for owner in await people.owners():
        if adoption.stage is Stage.DONE or owner.telegram_id == adoption.actor_id:
            await services.office.tell_of_adoption(view, owner)
