"""Memberships that were moved in are only watched at first. What would happen to them, and letting it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from tortoise.expressions import Q, Subquery
from tortoise.queryset import QuerySet

from billing.errors import Denied, Why
from billing.memberships.store import load_state
from billing.messages import notices
from billing.operations import holds
from billing.records.database import atomic, change
from billing.records.models import Cover, Membership, Offer, Person, Seat
from billing.roster.people import profile_of
from billing.rules.notices import Notice, NoticeKind
from billing.rules.restraint import Would
from billing.rules.seats import Presence
from billing.rules.state import Standing
from billing.views import Profile
from billing.work.due import wake

NAMES_SHOWN = 10


@dataclass(frozen=True)
class Affected:
    count: int
    first: tuple[Profile, ...]


@dataclass(frozen=True)
class OfferReport:
    offer_id: int
    offer_name: str
    watched: int
    unread: int
    """They have yet to be looked at, and may change these figures."""
    would: Mapping[Would, Affected]


async def report(now: datetime) -> list[OfferReport]:
    offers = await Offer.filter(watching=True).order_by("id")
    return [await _report(offer, now) for offer in offers if await _watched(offer).exists()]


@atomic
async def turn_on(offer_id: int, now: datetime) -> int:
    """Grace and collection start now. The removals in the report have been seen, so the brake lets them through."""
    offer = await Offer.get_or_none(id=offer_id)
    if offer is None:
        raise Denied(Why.NOT_FOUND)
    await change(offer, watching=False)
    leaving = Subquery(_to_remove(offer).values("person_id"))
    for membership in await _watched(offer).filter(standing=Standing.ENDED, person_id__in=leaving):
        await notices.queue(membership, await load_state(membership), [Notice(NoticeKind.ENDED)], now)
    await _to_remove(offer).update(released=True)
    await wake(_to_remove(offer), now)
    await wake(_watched(offer).filter(Q(would__isnull=False) | Q(recovery_started_at__isnull=False)), now)
    return await _watched(offer).update(watching=False, live_since=now)


async def _report(offer: Offer, now: datetime) -> OfferReport:
    rows = await _watched(offer).filter(would__isnull=False).order_by("id").values_list("person_id", "would")
    people = {would: [person_id for person_id, all_of in rows if would in all_of] for would in Would}
    inside = {row["person_id"] for row in await _to_remove(offer).filter(presence=Presence.INSIDE).values("person_id")}
    people[Would.REMOVE] = [person_id for person_id in people[Would.REMOVE] if person_id in inside]
    return OfferReport(
        offer_id=offer.id,
        offer_name=offer.name,
        watched=await _watched(offer).count(),
        unread=await _watched(offer).filter(Q(due_at__lte=now) | Q(failures__gt=0)).count(),
        would={would: await _affected(ids) for would, ids in people.items()},
    )


async def _affected(person_ids: list[int]) -> Affected:
    first = await Person.filter(id__in=person_ids[:NAMES_SHOWN]).order_by("id")
    return Affected(len(person_ids), tuple(map(profile_of, first)))


def _watched(offer: Offer) -> QuerySet[Membership]:
    return Membership.filter(offer_id=offer.id, watching=True)


def _to_remove(offer: Offer) -> QuerySet[Seat]:
    chats, people = Cover.filter(offer_id=offer.id).values("chat_id"), _watched(offer).values("person_id")
    return holds.yet_to_remove().filter(chat_id__in=Subquery(chats), person_id__in=Subquery(people))
