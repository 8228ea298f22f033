"""Taking someone out: read the seat, read the collector, ban, read the seat back, read the collector again."""

from datetime import datetime, timedelta

from billing.door import guests
from billing.door.confirming import RETRY_REFUSED, read, settled, stuck, was_ever_inside
from billing.door.wanting import memberships_covering, wake_memberships
from billing.memberships.review import review_now
from billing.messages import alerts
from billing.operations import holds
from billing.ports import Reason, Refused, TryLater
from billing.records.database import atomic, change
from billing.records.models import Membership, Seat
from billing.rules.seats import Presence, Wanted
from billing.services import Services
from billing.views import AlertKind, Resolution
from billing.work.due import wake

WAIT_FOR_PAYMENT = timedelta(hours=1)
SLOWEST_BAN = timedelta(minutes=10)
RETRIES = 2
"""Before a refusal with no known cause is believed. Telegram fails to find a real member now and then."""
_NOT_SHOWN = Refused(Reason.OTHER, "Telegram accepted the ban, but does not show it")


async def remove(services: Services, seat: Seat) -> datetime | None:
    refused = await read(services, seat)
    if refused is None and guests.is_back(seat):
        await guests.stand_down(seat, services.now())
        return None
    if refused is None and _needs_ban(seat):
        memberships = await memberships_covering(seat)
        decisions = [await review_now(services, membership) for membership in memberships]
        await seat.refresh_from_db(["wanted"])
        if seat.wanted is not Wanted.OUT:
            return None  # That review found a payment, and has woken the seat.
        if any(decision.position.in_flight for decision in decisions) and not seat.expelled:
            return services.now() + WAIT_FOR_PAYMENT
        if not await _intend_ban(seat, memberships, services.now()):
            return None  # Lifting the hold wakes the seat.
        refused = await _ban(services, seat)
    if refused:
        return await _refused(seat, refused, services.now())
    await settled(seat, Resolution.REMOVED, services.now())
    return None


@atomic
async def _refused(seat: Seat, refused: Refused, now: datetime) -> datetime | None:
    if seat.presence is Presence.INSIDE:
        await change(seat, ban_intended_at=seat.ban_intended_at or now)  # The creator may do it for us.
        return await stuck(seat, AlertKind.REMOVAL_FAILED, refused, now)
    # They were out when last seen. With a problem set, we look again as soon as the bot's rights change.
    ours = seat.presence is Presence.BANNED
    await change(seat, problem=refused.reason, ban_intended_at=seat.ban_intended_at if ours else None)
    await alerts.resolve([AlertKind.REMOVAL_FAILED], seat, Resolution.REMOVED, now)
    # Someone whom Telegram fails to find also reads as outside, and may be nothing of the kind.
    return now + RETRY_REFUSED if refused.reason is Reason.OTHER and await was_ever_inside(seat) else None


def _needs_ban(seat: Seat) -> bool:
    """Someone who has left is banned too, once, or an old link of the creator's would let them back in for free."""
    return seat.presence is Presence.INSIDE or (seat.presence is Presence.OUTSIDE and seat.removed_at is None)


async def _ban(services: Services, seat: Seat) -> Refused | None:
    earlier_doubt = seat.ban_in_doubt_until
    await change(seat, last_banned_at=services.now(), ban_in_doubt_until=services.now() + SLOWEST_BAN)
    try:
        refused = await services.door.ban(seat.chat.telegram_id, seat.person.telegram_id)
    finally:
        await _keep_ban_ours(seat, services.now())
    await change(seat, ban_in_doubt_until=earlier_doubt)
    refused = refused or await read(services, seat) or (None if seat.presence is Presence.BANNED else _NOT_SHOWN)
    if refused and refused.reason is Reason.OTHER and seat.failures < RETRIES:
        raise TryLater(refused.detail)
    return refused


async def _keep_ban_ours(seat: Seat, now: datetime) -> None:
    """If we stalled and lost the lane, its next holder may have seen a payment and dropped the intent.

    Our ban would then pass for a moderator's. This is no transaction, so it is written even without the lease.
    """
    overtaken = Seat.filter(id=seat.id, ban_intended_at=None)
    await wake(overtaken, now, ban_intended_at=now, last_banned_at=now, invite_owed=True)


@atomic
async def _intend_ban(seat: Seat, memberships: list[Membership], now: datetime) -> bool:
    """The memberships are woken with the intent, so that even after a crash a payment made meanwhile is seen."""
    if await holds.stops_removal(seat, memberships, now):
        return False
    await change(seat, ban_intended_at=now, problem=None)
    await wake_memberships(seat, now)
    return True
