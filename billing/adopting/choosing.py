"""An owner picks prices, asks for a preview and confirms it. The worker does the reading."""

from dataclasses import replace

from billing.adopting import noticing
from billing.adopting.showing import adoption_view, prices_of
from billing.adopting.taking import UNDER_WAY
from billing.adopting.values import AdoptionView, AdoptRefusal, OwnPrice, Stage, Unfit
from billing.errors import Denied
from billing.ports import KeyRejected
from billing.records import walls
from billing.records.database import atomic, change
from billing.records.models import Adoption, Plan
from billing.records.values import to_json
from billing.selling import offers
from billing.services import Services
from billing.work.due import wake

MOST_PRICES = 1000


async def begin(services: Services, offer_code: str, by: int) -> AdoptionView:
    """The prices are kept as they are listed now, so that a button can name one by its place."""
    services.throttle.count(by, services.now())
    offer, prices = await offers.own(offer_code), await _own_prices(services)
    if not prices:
        raise Denied(AdoptRefusal.NO_PRICES)
    taken = await _taken(offer.id)
    prices = [replace(each, unfit=Unfit.TAKEN) if each.id in taken else each for each in prices]
    prices.sort(key=lambda each: (each.unfit is not None, each.archived, each.name.casefold()))
    adoption = await atomic(Adoption.create)(
        offer=offer, actor_id=by, begun_at=services.now(), prices=to_json(prices), lane=noticing.lane()
    )
    return await adoption_view(adoption)


async def under_way() -> list[AdoptionView]:
    return [
        await adoption_view(each) for each in await Adoption.filter(creator_id=walls.creator_id(), stage__in=UNDER_WAY)
    ]


async def one(adoption_id: int) -> AdoptionView:
    return await adoption_view(await _open(adoption_id))


@atomic
async def pick(adoption_id: int, place: int, *, wanted: bool) -> AdoptionView:
    adoption = await _open(adoption_id)
    prices = prices_of(adoption)
    if place >= len(prices):
        raise Denied(AdoptRefusal.OUTDATED)
    if unfit := prices[place].unfit:
        raise Denied(unfit)
    picked = {*adoption.picked, place} if wanted else {*adoption.picked} - {place}
    await change(adoption, picked=sorted(picked), stage=Stage.CHOOSING)
    return await adoption_view(adoption)


@atomic
async def ask_for_preview(services: Services, adoption_id: int, *, trusts_user_id: bool) -> None:
    adoption = await _open(adoption_id)
    if not adoption.picked:
        raise Denied(AdoptRefusal.NOTHING_PICKED)
    await change(adoption, trusts_user_id=trusts_user_id, edition=adoption.edition + 1, tally={}, payers=[])
    await _start(services, adoption, Stage.COUNTING)


@atomic
async def confirm(services: Services, adoption_id: int, edition: int) -> None:
    """The plans exist before the scan begins, so a sale that the scan misses is caught by its event."""
    adoption = await _open(adoption_id)
    if (adoption.stage, adoption.edition) != (Stage.PREVIEWED, edition):
        raise Denied(AdoptRefusal.OUTDATED)
    prices, taken = prices_of(adoption), await _taken(adoption.offer_id)
    for picked in (prices[place] for place in adoption.picked):
        if picked.id in taken:
            raise Denied(Unfit.TAKEN)
        await _adopt_price(adoption.offer_id, picked)
    await _start(services, adoption, Stage.READING)


async def _own_prices(services: Services) -> list[OwnPrice]:
    prices = []
    try:
        async for price in services.own_sales.prices(services.installation_id):
            prices.append(price)
            if len(prices) == MOST_PRICES:
                break
    except KeyRejected:
        raise Denied(AdoptRefusal.NO_PERMISSION) from None
    return prices


async def _adopt_price(offer_id: int, price: OwnPrice) -> None:
    """It already has a plan if the creator has moved one of our members to it in Stripe."""
    named = {"offer_id": offer_id, "stripe_price_id": price.id}
    if not await Plan.filter(**named).update(adopted=True):
        await Plan.create(None, adopted=True, on_sale=False, interval=price.interval, **named, **vars(price.price))


async def _taken(offer_id: int) -> set[str]:
    return {plan.stripe_price_id for plan in await Plan.filter(adopted=True).exclude(offer_id=offer_id)}


async def _open(adoption_id: int) -> Adoption:
    """One that its owner may still change."""
    adoption = await Adoption.get_or_none(id=adoption_id)
    if adoption is None:
        raise Denied(AdoptRefusal.OUTDATED)
    if adoption.stage not in (Stage.CHOOSING, Stage.PREVIEWED):
        raise Denied(AdoptRefusal.COUNTING if adoption.stage is Stage.COUNTING else AdoptRefusal.CONFIRMED)
    return adoption


async def _start(services: Services, adoption: Adoption, stage: Stage) -> None:
    await change(adoption, stage=stage, prices_read=0, cursor=None)
    await wake(Adoption.filter(id=adoption.id), services.now())
    services.work_arrived.set()
