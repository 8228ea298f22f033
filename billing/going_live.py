"""Turning a test database into a live one. What the house set up stays, and what was sold in testing goes.

Call these within the house's walls.
"""

from dataclasses import dataclass
from datetime import datetime

from tortoise.expressions import Q, Subquery

from billing import creators
from billing.memberships.store import labels_of
from billing.people import profile_of
from billing.platform import leaving
from billing.records import walls
from billing.records.database import atomic, change
from billing.records.models import (
    Chat,
    Cover,
    Creator,
    Installation,
    Membership,
    Offer,
    Owner,
    Person,
    Plan,
    Promo,
    Seat,
)
from billing.records.tables import children_first
from billing.rules.seats import Presence
from billing.rules.state import Standing
from billing.stripe.stocking import Stock
from billing.views import Profile

CARRIED_OVER = Installation, Creator, Person, Owner, Chat, Offer, Cover, Plan, Promo
"""Every other table is emptied. Of people only the team stays, and of plans only those on sale."""


@dataclass(frozen=True)
class Tester:
    person: Profile
    chat: str


@dataclass(frozen=True)
class Preview:
    chats: int
    offers: int
    plans: int
    promos: int
    team: int
    memberships: int
    other_creators: int
    """On a platform. Their Stripe accounts exist only in test mode, so nothing of theirs is carried over."""
    inside: list[Tester]
    banned: list[Tester]
    """By us. Once that is forgotten, the ban passes for a moderator's."""


@dataclass(frozen=True)
class Catalogue:
    """Stripe's ids in live mode, by the id of the offer or the plan."""

    products: dict[int, str]
    prices: dict[int, str]


async def preview() -> Preview:
    members = Membership.exclude(standing=Standing.PENDING)
    ours = Seat.filter(Q(person_id__in=Subquery(members.values("person_id"))) | Q(ban_intended_at__isnull=False))
    seats = await ours.select_related("person", "chat").order_by("chat_id", "id")
    testers = [(seat, Tester(profile_of(seat.person), seat.chat.title)) for seat in seats]
    return Preview(
        chats=await Chat.filter(forgotten=False).count(),
        offers=await Offer.all().count(),
        plans=await Plan.filter(on_sale=True).count(),
        promos=await Promo.all().count(),
        team=await Owner.all().count(),
        memberships=await members.count(),
        other_creators=len(await creators.all_ids()) - 1,
        inside=[tester for seat, tester in testers if seat.presence is Presence.INSIDE],
        banned=[tester for seat, tester in testers if seat.presence is Presence.BANNED and seat.ban_intended_at],
    )


async def make_catalogue(live: Stock) -> Catalogue:
    """It changes nothing here. A promo code's coupon or price is made when the code is first used."""
    installation, made = await Installation.get(), Catalogue({}, {})
    for offer in await Offer.all().order_by("id"):
        labels = labels_of(installation.public_id, offer.code)
        made.products[offer.id] = product_id = await live.product(offer.name, labels)
        for plan in await Plan.filter(offer=offer, on_sale=True).order_by("id"):
            made.prices[plan.id] = await live.price(product_id, plan.price, plan.term, labels)
    return made


@atomic
async def switch(catalogue: Catalogue, now: datetime) -> None:
    """In place, so that no id is given out again, and a button from testing can name nothing that is live."""
    installation, house = await Installation.get(), await creators.row()
    with walls.lifted():
        others = await Creator.exclude(id=house.id)
    for creator in others:
        await leaving.delete(creator.id)
    for table in children_first():
        if table not in CARRIED_OVER:
            await table.all().delete()
    await Person.exclude(id__in=Subquery(Owner.all().values("person_id"))).delete()
    await Plan.filter(on_sale=False).delete()
    await Promo.all().update(stripe_coupon_id=None)
    await Offer.all().update(watching=True)  # A report on testers says nothing about real members.
    for offer_id, product_id in catalogue.products.items():
        await Offer.filter(id=offer_id).update(stripe_product_id=product_id)
    for plan_id, price_id in catalogue.prices.items():
        await Plan.filter(id=plan_id).update(stripe_price_id=price_id)
    await change(installation, live=True, alive_at=now)
    await change(house, events_read_at=now, restored_from=None)
