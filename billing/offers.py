"""What a creator sells."""

import re
import secrets
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from tortoise.expressions import Subquery

from billing.errors import Denied, Why
from billing.memberships.store import labels_for, load_state, policies_of
from billing.records.database import atomic, change
from billing.records.models import Chat, Cover, Membership, Offer, Person, Plan, Seat
from billing.records.values import to_json
from billing.rules.checkout import keeps_old_price
from billing.rules.money import Interval, Money
from billing.rules.policy import Policies, contradiction_in
from billing.rules.seats import Wanted
from billing.rules.state import ENTITLED, Debits, Standing
from billing.services import Services
from billing.showing import offer_view
from billing.views import OfferView
from billing.work.due import wake
from billing.work.lease import buyer_lane

CODE = r"[0-9a-f]{1,32}"
LONGEST_NAME = 64
MOST_CHATS = 20
MOST_ON_SALE = 50


@dataclass(frozen=True)
class Draft:
    code: str
    """Chosen when the dialog begins, so that saving twice makes one offer."""
    name: str
    chat_ids: Collection[int]
    price: Money
    interval: Interval


def new_code() -> str:
    return secrets.token_hex(5)


async def save(services: Services, creator_id: int, draft: Draft) -> OfferView:
    """Create the offer, or change whatever differs."""
    chats = await _chats(creator_id, draft.chat_ids)
    if await Offer.exists(code=draft.code):
        await _edit(services, await _own(creator_id, draft.code), draft, chats)
    else:
        await _require_room(creator_id)
        product_id = await services.collector.create_product(draft.name, labels_for(services, draft.code))
        await _insert(creator_id, draft, chats, product_id, await _create_price(services, product_id, draft))
    return await one(creator_id, draft.code)


async def set_open(creator_id: int, code: str, is_open: bool) -> OfferView:
    offer = await _own(creator_id, code)
    if is_open and not offer.is_open:
        await _require_room(creator_id)
    await change(offer, is_open=is_open)
    return await _view(offer)


async def set_policies(creator_id: int, code: str, policies: Policies) -> OfferView:
    """A recovery that is running keeps the terms that its member was told."""
    if any(contradiction_in(policies.on(interval), interval) for interval in (Interval.MONTH, Interval.YEAR)):
        raise ValueError("A policy that contradicts itself must be refused before it is saved")
    offer = await _own(creator_id, code)
    await change(offer, policies=to_json(policies))
    return await _view(offer)


async def set_debits(creator_id: int, code: str, debits: Debits) -> OfferView:
    """For subscriptions that start from now on."""
    offer = await _own(creator_id, code)
    await change(offer, debits=debits)
    return await _view(offer)


async def one(creator_id: int, code: str) -> OfferView:
    return await _view(await _own(creator_id, code))


async def all_of(creator_id: int) -> list[OfferView]:
    return [await _view(offer) for offer in await Offer.filter(creator_id=creator_id).order_by("-is_open", "id")]


async def member_count(creator_id: int, code: str) -> int:
    return await Membership.filter(offer=await _own(creator_id, code), standing__in=ENTITLED).count()


async def on_sale(chat_id: int | None = None) -> list[OfferView]:
    """The open offers that include this chat, or all of them."""
    offers = [await _view(offer) for offer in await Offer.filter(is_open=True).order_by("id")]
    return [offer for offer in offers if chat_id is None or any(chat.id == chat_id for chat in offer.chats)]


async def as_offered(services: Services, code: str, telegram_id: int) -> OfferView:
    """The offer at the price that this person would pay, if they can be let in."""
    offer = await Offer.get_or_none(code=code) if re.fullmatch(CODE, code) else None
    if offer is None:
        raise Denied(Why.NOT_FOUND)
    membership = await Membership.get_or_none(offer=offer, person__telegram_id=telegram_id)
    view = await offer_view(offer, await plan_for(offer, membership, services.now()))
    if not all(chat.can_invite for chat in view.chats):
        raise Denied(Why.CANNOT_ADMIT)
    return view


async def plan_for(offer: Offer, membership: Membership | None, now: datetime) -> Plan:
    """A member lost to a payment can return at their old price for a time, even to a closed offer."""
    plan = await plan_on_sale(offer)
    if membership and keeps_old_price(await load_state(membership), policies_of(offer).on(plan.interval), now):
        old = await Plan.get(id=membership.plan_id)
        comparable = (plan.currency, plan.interval) == (old.currency, old.interval)
        return plan if comparable and plan.amount_minor < old.amount_minor else old
    if not offer.is_open:
        raise Denied(Why.OFFER_CLOSED)
    return plan


async def plan_on_sale(offer: Offer) -> Plan:
    return (await Plan.filter(offer=offer).order_by("-id").limit(1))[0]


async def membership_in(offer: Offer, person: Person) -> Membership:
    """Theirs, which begins as pending."""
    return await Membership.get_or_none(offer=offer, person=person) or await Membership.create(
        creator_id=offer.creator_id,
        person=person,
        offer=offer,
        plan=await plan_on_sale(offer),
        lane=buyer_lane(offer.creator_id, person.id),
    )


async def _view(offer: Offer) -> OfferView:
    return await offer_view(offer, await plan_on_sale(offer))


async def _own(creator_id: int, code: str) -> Offer:
    if offer := await Offer.get_or_none(creator_id=creator_id, code=code):
        return offer
    raise Denied(Why.NOT_FOUND)


async def _chats(creator_id: int, chat_ids: Collection[int]) -> list[Chat]:
    chats = await Chat.filter(creator_id=creator_id, id__in=list(chat_ids)).order_by("id")
    if not 0 < len(chats) <= MOST_CHATS or len(chats) != len(set(chat_ids)):
        raise Denied(Why.NOT_FOUND)
    return chats


async def _require_room(creator_id: int) -> None:
    if await Offer.filter(creator_id=creator_id, is_open=True).count() >= MOST_ON_SALE:
        raise Denied(Why.TOO_MANY_OFFERS)


async def _edit(services: Services, offer: Offer, draft: Draft, chats: list[Chat]) -> None:
    before = await _view(offer)
    if before.name != draft.name:
        await services.collector.rename_product(offer.stripe_product_id, draft.name)
        await change(offer, name=draft.name)
    if (before.plan.price, before.plan.interval) != (draft.price, draft.interval):
        # The old price stays active in Stripe, for those who have it and those who may return to it.
        await _add_plan(offer, draft, await _create_price(services, offer.stripe_product_id, draft))
    if {chat.id for chat in before.chats} != set(draft.chat_ids):
        await _move_members(offer, chats, services.now())


async def _create_price(services: Services, product_id: str, draft: Draft) -> str:
    labels = labels_for(services, draft.code)
    return await services.collector.create_price(product_id, draft.price, draft.interval, labels)


@atomic
async def _insert(creator_id: int, draft: Draft, chats: list[Chat], product_id: str, price_id: str) -> None:
    offer = await Offer.create(creator_id=creator_id, code=draft.code, name=draft.name, stripe_product_id=product_id)
    await _cover(offer, chats)
    await _add_plan(offer, draft, price_id)


@atomic
async def _move_members(offer: Offer, chats: list[Chat], now: datetime) -> None:
    """Members are invited to a chat that is added. One that is taken out is no longer managed for them."""
    dropped = [cover.chat_id for cover in await Cover.filter(offer=offer).exclude(chat_id__in=[c.id for c in chats])]
    members = Subquery(Membership.filter(offer=offer).values("person_id"))
    await Seat.filter(chat_id__in=dropped, person_id__in=members, wanted=Wanted.IN).update(wanted=Wanted.UNMANAGED)
    await _cover(offer, chats)
    await wake(Membership.filter(offer=offer, standing__not=Standing.PENDING), now)


async def _cover(offer: Offer, chats: list[Chat]) -> None:
    await Cover.filter(offer=offer).delete()
    await Cover.bulk_create([Cover(offer=offer, chat=chat) for chat in chats])


async def _add_plan(offer: Offer, draft: Draft, price_id: str) -> None:
    await Plan.create(
        offer=offer,
        amount_minor=draft.price.amount_minor,
        currency=draft.price.currency,
        interval=draft.interval,
        stripe_price_id=price_id,
    )
