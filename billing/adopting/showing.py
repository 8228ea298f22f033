"""From adoptions and adoptees to what an owner is shown."""

from tortoise.functions import Count

from billing.adopting.taking import picked_ids
from billing.adopting.values import AdopteeView, AdoptionView, OwnPrice, Tally, Tie
from billing.records.lookups import get
from billing.records.models import Adoptee, Adoption, Offer, Person, Plan
from billing.records.values import from_columns, from_json
from billing.roster.people import profile_of


def prices_of(adoption: Adoption) -> list[OwnPrice]:
    return [from_json(OwnPrice, each) for each in adoption.prices]


async def plans_of(adoption: Adoption) -> list[Plan]:
    plans = Plan.filter(offer_id=adoption.offer_id, adopted=True, stripe_price_id__in=picked_ids(adoption))
    return await plans.select_related("offer")


async def adoption_view(adoption: Adoption) -> AdoptionView:
    offer = await get(Offer, adoption.offer_id)
    adoptees = Adoptee.filter(plan_id__in=[plan.id for plan in await plans_of(adoption)])
    ties = await adoptees.annotate(size=Count("id")).group_by("tie").values_list("tie", "size")
    return from_columns(
        AdoptionView,
        adoption,
        offer_name=offer.name,
        watching=offer.watching,
        tally=from_json(Tally, adoption.tally),
        ties=dict.fromkeys(Tie, 0) | dict(ties),
    )


async def adoptee_view(adoptee: Adoptee) -> AdopteeView:
    person = profile_of(await get(Person, adoptee.person_id)) if adoptee.person_id else None
    return from_columns(AdopteeView, adoptee, offer_name=(await get(Offer, adoptee.offer_id)).name, person=person)
