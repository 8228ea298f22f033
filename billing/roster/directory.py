"""A creator's record of one member."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from tortoise.expressions import Q

from billing.memberships.store import own_membership, seats_of
from billing.ports import Reason
from billing.records.database import atomic
from billing.records.lookups import person_with
from billing.records.models import Cover, Membership, Payment, Person, TimelineEntry, Unreachable
from billing.records.values import from_columns
from billing.roster import people
from billing.roster.people import profile_of
from billing.rules.seats import Presence, Wanted
from billing.selling import offers
from billing.services import Services
from billing.showing import chat_view, membership_view, payment_views
from billing.views import ChatView, LeaveReason, MembershipView, PaymentView, Profile


@dataclass(frozen=True)
class SeatFacts:
    wanted: Wanted
    presence: Presence
    problem: Reason | None
    barred: bool
    expelled: bool
    """The bar is the creator's, and not a moderator's ban."""
    removed_at: datetime | None


@dataclass(frozen=True)
class MemberCard:
    membership: MembershipView
    payments: list[PaymentView]
    seats: dict[ChatView, SeatFacts]
    unreachable: Reason | None
    leave_reason: LeaveReason | None


@dataclass(frozen=True)
class Event:
    at: datetime
    what: str
    why: str
    chat: ChatView | None
    by: Profile | None


async def card(services: Services, membership_id: int) -> MemberCard:
    membership = await own_membership(membership_id)
    mark = await Unreachable.get_or_none(person_id=membership.person_id, bot_id=services.bot_id)
    seats = {chat_view(seat.chat): from_columns(SeatFacts, seat) for seat in await seats_of(membership)}
    return MemberCard(
        await membership_view(membership.id),
        await payment_views(membership.id),
        seats,
        mark.reason if mark else None,
        membership.leave_reason,
    )


async def events(membership_id: int, skip: int, limit: int, without: Collection[str]) -> list[Event]:
    """What happened to the membership and to its seats, newest first."""
    membership = await own_membership(membership_id)
    chat_ids = [cover.chat_id for cover in await Cover.filter(offer_id=membership.offer_id)]
    about = Q(membership_id=membership.id) | Q(chat_id__in=chat_ids)
    entries = TimelineEntry.filter(about, person_id=membership.person_id, what__not_in=list(without))
    page = await entries.order_by("-id").offset(skip).limit(limit).select_related("chat")
    actors = await Person.filter(telegram_id__in=[entry.actor_id for entry in page if entry.actor_id])
    profiles: dict[int | None, Profile] = {actor.telegram_id: profile_of(actor) for actor in actors}
    return [
        Event(each.at, each.what, each.why, chat_view(each.chat) if each.chat else None, profiles.get(each.actor_id))
        for each in page
    ]


async def was_carried_out(key: str) -> bool:
    """Whether the order with this key has left a line in a timeline, or a period of time."""
    references = [f"time:{key}", f"outside:{key}"]
    return await TimelineEntry.exists(key=key) or await Payment.exists(reference__in=references)


async def membership_of(offer_code: str, telegram_id: int) -> MembershipView | None:
    row = await Membership.get_or_none(offer__code=offer_code, person_id=person_with(telegram_id))
    return await membership_view(row.id) if row else None


@atomic
async def enrol(offer_code: str, profile: Profile) -> int:
    """The id of their membership, which is made if they have none. It gives them nothing by itself."""
    offer = await offers.own(offer_code)
    if not await Person.exists(telegram_id=profile.telegram_id):
        await people.meet(profile)
    membership = await offers.membership_in(offer, await Person.get(telegram_id=profile.telegram_id))
    return int(membership.id)
