"""Turning a test database into a live one. What the house set up stays, and what was sold in testing goes.

Stars are real whatever Stripe's keys are, so the memberships that were paid for in them stay too.

Call these within the house's walls.
"""

from dataclasses import dataclass
from datetime import datetime

from tortoise.expressions import Q, Subquery
from tortoise.queryset import QuerySet

from billing import creators
from billing.figures import recording
from billing.memberships.store import labels_of, load_state
from billing.platform import leaving
from billing.records import walls
from billing.records.database import atomic, change
from billing.records.models import (
    Chat,
    Cover,
    Creator,
    Installation,
    Intent,
    Membership,
    Notice,
    Offer,
    Payment,
    Person,
    Plan,
    Promo,
    Record,
    Recovery,
    Seat,
    StarPayment,
    StarSubscription,
    Teammate,
)
from billing.records.tables import children_first
from billing.roster.people import profile_of
from billing.rules.ledger import OUR_OWN
from billing.rules.seats import Presence
from billing.rules.state import Standing, State
from billing.stars.bookkeeping import PREFIX
from billing.stripe.stocking import Stock
from billing.views import Profile
from billing.work.due import wake

CARRIED_OVER = Installation, Creator, Person, Teammate, Chat, Offer, Cover, Plan, Promo
"""Every other table is emptied. Of people only the team stays, and of plans only those on sale."""
KEPT_FOR_STARS: dict[type[Record], str] = {
    Membership: "id",
    **dict.fromkeys((StarSubscription, StarPayment, Payment, Recovery, Intent, Notice), "membership_id"),
}
"""These keep the rows of such a membership, which that column names. Its member, seats and plans stay with it."""
_FROM_STRIPE = "stripe_customer_id", "stripe_setup_id", "adopted_id", "wanted_price_id", "backup", "paid_through"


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
    in_stars: int
    """The memberships that are carried over."""
    others_in_stars: int
    """The other creators' subscriptions in Stars, which Telegram would go on renewing."""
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
    members = Membership.exclude(standing=Standing.PENDING).exclude(id__in=_of_stars("membership_id"))
    ours = Seat.filter(Q(person_id__in=Subquery(members.values("person_id"))) | Q(ban_intended_at__isnull=False))
    house = await creators.row()
    with walls.lifted():
        others_in_stars = await StarSubscription.filter(ended_at=None).exclude(creator_id=house.id).count()
    seats = await ours.exclude(person_id__in=_star_payers()).select_related("person", "chat").order_by("chat_id", "id")
    testers = [(seat, Tester(profile_of(seat.person), seat.chat.title)) for seat in seats]
    return Preview(
        chats=await Chat.filter(forgotten=False).count(),
        offers=await Offer.all().count(),
        plans=await Plan.filter(on_sale=True).count(),
        promos=await Promo.all().count(),
        team=await Teammate.all().count(),
        memberships=await members.count(),
        in_stars=await _in_stars().count(),
        others_in_stars=others_in_stars,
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
        for plan in await Plan.filter(_is_kept_plan(), offer=offer).order_by("id"):
            of_plan = labels | {"doorkeep_plan": str(plan.id)}  # Two plans can be alike in all that Stripe knows.
            made.prices[plan.id] = await live.price(product_id, plan.price, plan.interval, of_plan)
    return made


@atomic
async def switch(catalogue: Catalogue, now: datetime) -> None:
    """In place, so that no id is given out again, and a button from testing can name nothing that is live."""
    installation, house = await Installation.get(), await creators.row()
    with walls.lifted():
        others = await Creator.exclude(id=house.id)
    for creator in others:
        await leaving.delete(creator.id)
    await Payment.exclude(reference__startswith=PREFIX).exclude(basis__in=OUR_OWN).delete()
    for table in children_first():
        if table in KEPT_FOR_STARS:
            await table.exclude(**{f"{KEPT_FOR_STARS[table]}__in": _of_stars("membership_id")}).delete()
        elif table is Seat:
            await Seat.exclude(person_id__in=_star_payers()).delete()
        elif table not in CARRIED_OVER:
            await table.all().delete()
    await Person.exclude(id__in=Subquery(Teammate.all().values("person_id"))).exclude(id__in=_star_payers()).delete()
    await Plan.filter(~_is_kept_plan()).delete()
    for membership in await _in_stars().select_related("plan"):
        await _carry_over(membership, now)
    await Promo.all().update(stripe_coupon_id=None)
    await Offer.all().update(watching=True)  # A report on testers says nothing about real members.
    for offer_id, product_id in catalogue.products.items():
        await Offer.filter(id=offer_id).update(stripe_product_id=product_id)
    for plan_id, price_id in catalogue.prices.items():
        await Plan.filter(id=plan_id).update(stripe_price_id=price_id)
    await change(installation, live=True, alive_at=now)
    await change(house, events_read_at=now, restored_from=None, wallet_domain="")


async def _carry_over(membership: Membership, now: datetime) -> None:
    """Without what it had in Stripe's test mode, the time that a test card bought included."""
    await recording.record(membership, State(), await load_state(membership), now)
    if membership.stripe_customer_id:
        await change(membership, former_customer_ids=[], clawback_hints=[], **dict.fromkeys(_FROM_STRIPE))
    await wake(Membership.filter(id=membership.id), now)


def _of_stars(column: str) -> Subquery:
    return Subquery(StarPayment.all().values(column))


def _in_stars() -> QuerySet[Membership]:
    return Membership.filter(id__in=_of_stars("membership_id"))


def _star_payers() -> Subquery:
    return Subquery(_in_stars().values("person_id"))


def _is_kept_plan() -> Q:
    return Q(on_sale=True) | Q(id__in=_of_stars("plan_id")) | Q(id__in=Subquery(_in_stars().values("plan_id")))
