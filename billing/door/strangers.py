"""What a creator can do about a stranger, besides letting them stay: ask them to subscribe, or remove them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum, auto

from billing.adopting.values import Tie
from billing.door import chats, guests
from billing.door.seats import keep_now
from billing.door.wanting import memberships_covering
from billing.errors import Denied, Why
from billing.memberships import giving
from billing.memberships.review import review_now
from billing.memberships.store import load_state
from billing.messages import alerts, notices, remedies
from billing.messages.notice_delivery import send_notice
from billing.moving_in.bringing import DEADLINE
from billing.ports import Reason, TryLater
from billing.records import models
from billing.records.database import atomic
from billing.records.models import Adoptee, Alert, Cover, Hold, Membership, Seat, Unreachable
from billing.roster.people import profile_of
from billing.rules.guests import Guest
from billing.rules.notices import ASK_FOR_PAYMENT, Notice, NoticeKind
from billing.rules.seats import Presence, Wanted
from billing.selling import offers
from billing.selling.gifts import LONGEST
from billing.selling.offer_views import OfferView
from billing.services import Services
from billing.showing import chat_view, membership_view
from billing.views import AlertKind, ChatView, MembershipView, Profile, Resolution

SHORTEST_NOTICE = timedelta(hours=24)


class StrangerFault(StrEnum):
    PAYING = auto()
    ON_HOLD = auto()
    WATCHED = auto()
    NOTHING_ON_SALE = auto()
    CANNOT_SELL = auto()
    TOO_SOON = auto()
    TOO_LATE = auto()


@dataclass(frozen=True)
class Stranger:
    alert_id: int
    person: Profile
    chat: ChatView
    on_sale: list[OfferView]
    moving_in: bool
    """Members are being moved into this chat, so this may be one who is not yet tied to their payments."""


@dataclass(frozen=True)
class Asked:
    membership: MembershipView
    arrived: bool
    refusal: Reason | None
    """With neither, Telegram has not answered, and the worker goes on trying."""


@dataclass(frozen=True)
class Evicted:
    person: Profile
    chat: ChatView
    is_out: bool
    refusal: Reason | None


async def one(alert_id: int) -> Stranger:
    seat = await remedies.seat_of(await remedies.open_alert(alert_id, AlertKind.STRANGER))
    offer_ids = await chats.offer_ids(seat.chat_id)
    unclaimed = await Adoptee.exists(offer_id__in=offer_ids, tie=Tie.UNCLAIMED)
    moving_in = unclaimed or await Membership.exists(offer_id__in=offer_ids, watching=True)
    return Stranger(
        alert_id, profile_of(seat.person), chat_view(seat.chat), await offers.on_sale(seat.chat_id), moving_in
    )


async def ask_to_subscribe(services: Services, alert_id: int, code: str, until: datetime, by: int) -> Asked:
    """They hold the offer until then, so they are reminded and leave as anyone does whose time is up."""
    if until < services.now() + SHORTEST_NOTICE:
        raise Denied(StrangerFault.TOO_SOON)
    if until > services.now() + LONGEST:
        raise Denied(StrangerFault.TOO_LATE)
    async with _still_a_stranger(services, alert_id) as seat:
        membership, is_gift = await _give_until(seat, code, until, by, services.now())
        with suppress(TryLater):  # The time is theirs, and the worker sees it through.
            await review_now(services, membership)
        if is_gift:
            asking = [Notice(NoticeKind.ASKED_TO_SUBSCRIBE)]
            await atomic(notices.queue)(membership, await load_state(membership), asking, services.now())
        return await _tell(services, membership)


async def remove(services: Services, alert_id: int, by: int) -> Evicted:
    async with _still_a_stranger(services, alert_id) as seat:
        offer_ids = await chats.offer_ids(seat.chat_id)
        if any(hold.offer_id in (None, *offer_ids) for hold in await Hold.filter(lifted_at=None)):
            raise Denied(StrangerFault.ON_HOLD)
        await guests.evict(seat, by, services.now())
        await keep_now(services, seat)
    return Evicted(profile_of(seat.person), chat_view(seat.chat), seat.presence is Presence.BANNED, seat.problem)


@asynccontextmanager
async def _still_a_stranger(services: Services, alert_id: int) -> AsyncIterator[Seat]:
    """By fresh reads, since the news that they have left, paid or become an admin may have been lost."""
    async with remedies.answering(services, alert_id, AlertKind.STRANGER) as alert:
        seat = await remedies.seat_of(alert)
        paying = await guests.is_paying(services, seat)
        if seat.wanted is Wanted.UNMANAGED:
            await guests.keep(services, seat)
        if seat.wanted is not Wanted.UNMANAGED or seat.guest is not Guest.REPORTED:
            raise Denied(Why.ALERT_CLOSED)
        if paying:
            raise Denied(StrangerFault.PAYING)
        if any(membership.watching for membership in await memberships_covering(seat)):
            raise Denied(StrangerFault.WATCHED)
        yield seat


@atomic
async def _give_until(seat: Seat, code: str, until: datetime, by: int, now: datetime) -> tuple[Membership, bool]:
    """Says whether it is a gift. Someone whose renewal is still being collected gets longer to pay it instead."""
    offer = await offers.own(code)
    if not (offer.is_open and offer.id in await chats.offer_ids(seat.chat_id)):
        raise Denied(StrangerFault.NOTHING_ON_SALE)
    if await Cover.exists(offer=offer, chat__can_invite=False):
        raise Denied(StrangerFault.CANNOT_SELL)
    membership, span = await offers.membership_in(offer, seat.person), until - now.replace(microsecond=0)
    alert = await Alert.get(kind=AlertKind.STRANGER, chat_id=seat.chat_id, person_id=seat.person_id, resolution=None)
    await alerts.close(alert, Resolution.ASKED_TO_SUBSCRIBE, now)
    recovery = (await load_state(membership)).recovery
    if recovery and recovery.ending is None:
        await giving.longer_grace(membership, recovery, span, by, now)
        return membership, False
    await giving.gift(membership, span, f"{DEADLINE}{seat.id}:{int(now.timestamp())}", by, now)
    return membership, True


async def _tell(services: Services, membership: Membership) -> Asked:
    """Out of turn, so that the creator hears whether it arrived."""
    asking = [NoticeKind.ASKED_TO_SUBSCRIBE, *ASK_FOR_PAYMENT]
    notice = await models.Notice.filter(membership=membership, kind__in=asking, sent_at=None).order_by("-id").first()
    if notice:
        with suppress(TryLater):
            await send_notice(services, notice)
    arrived = notice is not None and notice.sent_at is not None
    mark = None if arrived else await Unreachable.get_or_none(person_id=membership.person_id, bot_id=services.bot_id)
    return Asked(await membership_view(membership.id), arrived, mark.reason if mark else None)
