"""Judging someone who got in with no entitlement, and keeping their alert true. Nobody is removed from here."""

from datetime import datetime, timedelta

from billing.door.confirming import read
from billing.door.wanting import memberships_covering, want
from billing.memberships.review import review_now
from billing.messages import alerts
from billing.ports import Refused
from billing.records.database import atomic, change
from billing.records.models import Seat, Teammate
from billing.rules.guests import Entrance, Guest
from billing.rules.seats import Presence, Wanted
from billing.services import Services
from billing.views import AlertKind, Resolution
from billing.work.due import or_at_audit

PATIENCE = timedelta(minutes=2)
"""News of a payment can be a moment behind its payer."""
WHILE_UNSURE = timedelta(hours=1)
"""Telegram will not say who they are, or a payment of theirs is on its way."""


async def keep(services: Services, seat: Seat) -> datetime | None:
    """The pass over a seat that we do not manage. Gives when to look again."""
    refused = await read(services, seat)
    if seat.guest is None:
        return None
    if seat.chat.forgotten:
        await _settle(seat, None, Resolution.DISMISSED, services.now())
        return None
    if seat.guest is Guest.NEW and seat.entered_at and services.now() < seat.entered_at + PATIENCE:
        return seat.entered_at + PATIENCE
    if refused:
        return services.now() + WHILE_UNSURE
    if seat.presence is not Presence.INSIDE:
        await _settle(seat, seat.guest if seat.guest is Guest.LET_STAY else None, Resolution.LEFT, services.now())
        return None
    later = None if seat.guest is Guest.LET_STAY else await _judge(services, seat)
    return or_at_audit(later, services.now())


async def is_paying(services: Services, seat: Seat) -> bool:
    """By a fresh read, which makes a member of anyone who has paid."""
    decisions = [await review_now(services, membership) for membership in await memberships_covering(seat)]
    await seat.refresh_from_db(["wanted"])
    return seat.wanted is Wanted.IN or any(decision.position.in_flight for decision in decisions)


async def became_member(seat: Seat, now: datetime) -> None:
    """An exemption outlasts the membership, so that its end does not take away what Telegram was paid for."""
    if seat.guest not in (None, Guest.EXEMPT):
        await _settle(seat, None, Resolution.NOW_A_MEMBER, now)


def is_back(seat: Seat) -> bool:
    """Of a seat that is wanted out: they are inside by an admin's choice, or by paying Telegram."""
    ban_was_lifted = seat.removed_at is not None and seat.ban_intended_at is None
    return seat.presence is Presence.INSIDE and not seat.expelled and (ban_was_lifted or seat.guest is Guest.EXEMPT)


@atomic
async def stand_down(seat: Seat, now: datetime) -> None:
    """The creator is asked, where removing them again would overrule an admin. Days locked out are still credited."""
    removed_at = seat.removed_at
    await want(seat, Wanted.UNMANAGED, Resolution.ADMITTED, now)
    await change(seat, guest=Guest.NEW, entrance=Entrance.ADMIN, entered_at=now, removed_at=removed_at)


@atomic
async def let_stay(seat: Seat, by: int, now: datetime) -> None:
    await want(seat, Wanted.UNMANAGED, Resolution.LET_STAY, now, by)
    await _settle(seat, Guest.LET_STAY, Resolution.LET_STAY, now)


@atomic
async def evict(seat: Seat, by: int, now: datetime) -> None:
    """A person has confirmed this removal, so the brake lets it through."""
    await want(seat, Wanted.OUT, Resolution.TO_BE_REMOVED, now, by)
    await change(seat, released=True)
    await _settle(seat, Guest.EVICTED, Resolution.TO_BE_REMOVED, now)


async def _judge(services: Services, seat: Seat) -> datetime | None:
    exempt = await services.door.is_exempt(seat.chat.telegram_id, seat.person.telegram_id)
    if isinstance(exempt, Refused):
        return services.now() + WHILE_UNSURE
    if exempt or await Teammate.exists(person_id=seat.person_id):
        await _settle(seat, Guest.EXEMPT, Resolution.EXEMPT, services.now())
    elif seat.guest is not Guest.REPORTED:
        if await is_paying(services, seat):
            return services.now() + WHILE_UNSURE
        await _report(seat, services.now())
    return None


@atomic
async def _report(seat: Seat, now: datetime) -> None:
    """They are inside, so no ban of ours stands, and any that comes unasked is a moderator's."""
    await change(seat, guest=Guest.REPORTED, ban_intended_at=None)
    await alerts.raise_(AlertKind.STRANGER, seat, now)


@atomic
async def _settle(seat: Seat, guest: Guest | None, resolution: Resolution, now: datetime) -> None:
    await change(seat, guest=guest)
    await alerts.resolve([AlertKind.STRANGER], seat, resolution, now)
