"""What a creator sells."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto

from tortoise.expressions import Subquery

from billing import creators
from billing.errors import Denied, Why
from billing.memberships.store import labels_for
from billing.records.database import atomic, change
from billing.records.models import Chat, Cover, Membership, Offer, Person, Seat
from billing.records.values import to_json
from billing.rules.money import Interval
from billing.rules.policy import Policies, contradiction_in
from billing.rules.seats import Wanted
from billing.rules.state import ENTITLED, Debits, Standing
from billing.selling import plans
from billing.selling.offer_views import OfferView, offer_view
from billing.services import Services
from billing.work.due import wake
from billing.work.lease import buyer_lane

CODE = r"[0-9a-f]{1,32}"
LONGEST_NAME = 64
LONGEST_TRIAL_DAYS = 90
MOST_CHATS = 20
MOST_ON_SALE = 50


class Detail(StrEnum):
    """A part of an offer's presentation."""

    DESCRIPTION = auto()
    PICTURE = auto()
    WELCOME = auto()
    TERMS = auto()
    SUPPORT = auto()
    INSTRUCTIONS = auto()

    @property
    def longest(self) -> int:
        """Each fits in one message with whatever is said around it."""
        return {Detail.TERMS: 4000, Detail.SUPPORT: 300}.get(self, 1500)


@dataclass(frozen=True)
class Draft:
    code: str
    """Chosen when the dialog begins, so that saving twice makes one offer."""
    name: str
    chat_ids: Collection[int]
    plan: plans.Draft | None
    """None leaves an offer's plans as they are."""


def new_code() -> str:
    return secrets.token_hex(5)


async def save(services: Services, draft: Draft) -> OfferView:
    """Create the offer, or change whatever differs."""
    chats = await _chats(draft.chat_ids)
    if draft.plan and not await Offer.exists(code=draft.code):
        await _create(services, draft, draft.plan, chats)
    else:
        await _edit(services, await own(draft.code), draft, chats)
    return await one(draft.code)


async def set_open(code: str, is_open: bool) -> OfferView:
    if is_open and not (await own(code)).is_open:
        await _require_room()
    return await _set(code, is_open=is_open)


async def set_policies(code: str, policies: Policies) -> OfferView:
    """A recovery that is running keeps the terms that its member was told."""
    if any(contradiction_in(policies.on(interval), interval) for interval in (Interval.MONTH, Interval.YEAR)):
        raise ValueError("A policy that contradicts itself must be refused before it is saved")
    return await _set(code, policies=to_json(policies))


async def set_debits(code: str, debits: Debits) -> OfferView:
    """For subscriptions that start from now on."""
    return await _set(code, debits=debits)


async def set_trial(code: str, days: int) -> OfferView:
    """For trials that start from now on. Zero is no trial."""
    return await _set(code, trial_days=days)


async def set_detail(code: str, detail: Detail, value: str) -> OfferView:
    return await _set(code, **{detail.value: value})


async def withdraw_plan(code: str, plan_id: int) -> OfferView:
    offer = await own(code)
    await plans.withdraw(offer, plan_id)
    return await offer_view(offer)


async def one(code: str) -> OfferView:
    return await offer_view(await own(code))


async def all_of() -> list[OfferView]:
    return [await offer_view(offer) for offer in await Offer.all().order_by("-is_open", "id")]


async def member_count(code: str) -> int:
    return await Membership.filter(offer=await own(code), standing__in=ENTITLED).count()


async def on_sale(chat_id: int | None = None) -> list[OfferView]:
    """The open offers that include this chat, or all of them."""
    if (await creators.in_hand()).closed:
        return []
    offers = [await offer_view(offer) for offer in await Offer.filter(is_open=True).order_by("id")]
    return [offer for offer in offers if chat_id is None or any(chat.id == chat_id for chat in offer.chats)]


@atomic
async def membership_in(offer: Offer, person: Person) -> Membership:
    """Theirs, which begins as pending."""
    return await Membership.get_or_none(offer=offer, person=person) or await Membership.create(
        person=person,
        offer=offer,
        plan=(await plans.on_sale(offer))[0],
        lane=buyer_lane(offer.creator_id, person.id),
    )


async def own(code: str) -> Offer:
    if offer := await Offer.get_or_none(code=code):
        return offer
    raise Denied(Why.NOT_FOUND)


async def _set(code: str, **values: object) -> OfferView:
    offer = await own(code)
    await change(offer, **values)
    return await offer_view(offer)


async def _chats(chat_ids: Collection[int]) -> list[Chat]:
    chats = await Chat.filter(id__in=list(chat_ids)).order_by("id")
    if not 0 < len(chats) <= MOST_CHATS or len(chats) != len(set(chat_ids)):
        raise Denied(Why.NOT_FOUND)
    return chats


async def _require_room() -> None:
    if await Offer.filter(is_open=True).count() >= MOST_ON_SALE:
        raise Denied(Why.TOO_MANY_OFFERS)


async def _create(services: Services, draft: Draft, plan: plans.Draft, chats: list[Chat]) -> None:
    await _require_room()
    product_id = await services.collector.create_product(draft.name, labels_for(services, draft.code))
    offer = Offer(code=draft.code, name=draft.name, stripe_product_id=product_id)
    await _insert(offer, chats, plan, await plans.create_price(services, offer, plan))


async def _edit(services: Services, offer: Offer, draft: Draft, chats: list[Chat]) -> None:
    before = await offer_view(offer)
    if before.name != draft.name:
        await services.collector.rename_product(offer.stripe_product_id, draft.name)
        await change(offer, name=draft.name)
    if draft.plan:
        await plans.put_on_sale(services, offer, draft.plan)
    if {chat.id for chat in before.chats} != set(draft.chat_ids):
        await _move_members(offer, chats, services.now())


@atomic
async def _insert(offer: Offer, chats: list[Chat], plan: plans.Draft, price_id: str) -> None:
    await offer.save()
    await _cover(offer, chats)
    await plans.add(offer, plan, price_id)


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
