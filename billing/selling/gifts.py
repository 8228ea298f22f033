"""Links that give access to the first person who claims them."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum, auto

from tortoise.queryset import QuerySet

from billing.errors import Denied, Why
from billing.memberships import giving
from billing.memberships.review import review_now
from billing.ports import TryLater
from billing.records.database import atomic, change
from billing.records.lookups import person_with
from billing.records.models import Cover, Gift, Membership, Person, Seat
from billing.roster.people import profile_of
from billing.rules.ledger import FOREVER
from billing.selling import offers
from billing.services import Services
from billing.showing import membership_view
from billing.tokens import is_token, new_token
from billing.views import MembershipView, Profile
from billing.work.lease import buyer_lane, holding

LONGEST = timedelta(days=366)


class GiftRefusal(StrEnum):
    UNKNOWN = auto()
    TAKEN = auto()
    REVOKED = auto()
    ALREADY_CLAIMED = auto()
    BAD_LENGTH = auto()
    BARRED = auto()
    NOT_NEEDED = auto()


@dataclass(frozen=True)
class GiftView:
    id: int
    token: str
    offer_code: str
    offer_name: str
    span: timedelta | None
    giver: Profile
    made_at: datetime
    membership_id: int | None
    """Of whoever claimed it."""


@dataclass(frozen=True)
class Claim:
    gift: GiftView
    membership: MembershipView
    is_new: bool


@atomic
async def make(services: Services, code: str, span: timedelta | None, *, by: int, key: str) -> GiftView:
    """A key that was used gives the gift that it made."""
    offer = await offers.own(code)
    gift = await Gift.get_or_none(key=key) or await Gift.create(
        offer=offer,
        giver=await Person.get(telegram_id=by),
        token=new_token(),
        key=key,
        span=span,
        made_at=services.now(),
    )
    return await one(gift.id)


async def unclaimed(skip: int, limit: int) -> list[GiftView]:
    """Newest first."""
    page = await _unclaimed().order_by("-id").offset(skip).limit(limit).select_related("offer", "giver")
    return [_view(gift) for gift in page]


async def count_unclaimed() -> int:
    return await _unclaimed().count()


async def one(gift_id: int) -> GiftView:
    gift = await _find(id=gift_id)
    if gift.revoked_at:
        raise Denied(GiftRefusal.REVOKED)
    return _view(gift)


@atomic
async def revoke(services: Services, gift_id: int) -> None:
    gift = await _find(id=gift_id)
    if gift.membership_id:
        raise Denied(GiftRefusal.ALREADY_CLAIMED)
    await change(gift, revoked_at=gift.revoked_at or services.now())


async def look_at(token: str, telegram_id: int) -> GiftView:
    """Changes nothing. The gift is either free and of use to this person, or already theirs."""
    gift = await _open_to(token, telegram_id)
    if gift.membership_id is None:
        await _require_use_for(gift, telegram_id)
    return _view(gift)


async def claim(services: Services, token: str, telegram_id: int) -> Claim:
    services.throttle.count(telegram_id, services.now())
    gift, person = await _open_to(token, telegram_id), await Person.get(telegram_id=telegram_id)
    async with holding(services, buyer_lane(gift.creator_id, person.id)):
        membership, is_new = await _take(services, token, person)
        with suppress(TryLater):  # The gift is theirs, and the worker sees it through.
            await review_now(services, membership)
    return Claim(_view(gift), await membership_view(membership.id), is_new)


@atomic
async def _take(services: Services, token: str, person: Person) -> tuple[Membership, bool]:
    """Transactions take turns, so of two people who race, the second finds it taken. A refusal leaves it free."""
    gift = await _open_to(token, person.telegram_id)
    membership = await offers.membership_in(gift.offer, person)
    if gift.membership_id:
        return membership, False
    await _require_use_for(gift, person.telegram_id)
    if await Cover.exists(offer_id=gift.offer_id, chat__can_invite=False):
        raise Denied(Why.CANNOT_ADMIT)
    await giving.gift(membership, gift.span, f"gift:{gift.id}", gift.giver.telegram_id, services.now())
    await change(gift, membership_id=membership.id)
    return membership, True


async def _open_to(token: str, telegram_id: int) -> Gift:
    if not is_token(token):
        raise Denied(GiftRefusal.UNKNOWN)
    gift = await _find(token=token)
    if gift.revoked_at:
        raise Denied(GiftRefusal.REVOKED)
    if gift.membership_id and not await Membership.exists(id=gift.membership_id, person__telegram_id=telegram_id):
        raise Denied(GiftRefusal.TAKEN)
    return gift


async def _require_use_for(gift: Gift, telegram_id: int) -> None:
    chat_ids = [cover.chat_id for cover in await Cover.filter(offer_id=gift.offer_id)]
    if any(seat.barred for seat in await Seat.filter(person_id=person_with(telegram_id), chat_id__in=chat_ids)):
        raise Denied(GiftRefusal.BARRED)
    held = await Membership.get_or_none(offer_id=gift.offer_id, person_id=person_with(telegram_id))
    if held and held.paid_through == FOREVER:
        raise Denied(GiftRefusal.NOT_NEEDED)


def _unclaimed() -> QuerySet[Gift]:
    return Gift.filter(membership_id=None, revoked_at=None)


async def _find(**columns: int | str) -> Gift:
    if gift := await Gift.filter(**columns).select_related("offer", "giver").first():
        return gift
    raise Denied(GiftRefusal.UNKNOWN)


def _view(gift: Gift) -> GiftView:
    return GiftView(
        id=gift.id,
        token=gift.token,
        offer_code=gift.offer.code,
        offer_name=gift.offer.name,
        span=gift.span,
        giver=profile_of(gift.giver),
        made_at=gift.made_at,
        membership_id=gift.membership_id,
    )
