"""Recording what Telegram has said about a seat. The creator sees nothing else."""

from datetime import datetime, timedelta

from billing import timeline
from billing.door.wanting import SEAT_ALERTS, memberships_covering, wake_memberships
from billing.messages import alerts
from billing.ports import Refused
from billing.records.database import atomic, change
from billing.records.models import Seat
from billing.rules.seats import Presence, Wanted
from billing.rules.state import Standing
from billing.services import Services
from billing.views import AlertKind, Resolution
from billing.work.due import wake

RETRY_REFUSED = timedelta(hours=6)
"""A refused seat is also tried at once when the bot's rights come back."""


async def read(services: Services, seat: Seat) -> Refused | None:
    presence = await services.door.presence(seat.chat.telegram_id, seat.person.telegram_id)
    if isinstance(presence, Refused):
        return presence
    if seat.restored:
        await _recall_ban(seat, presence, services.now())
    await confirm(seat, presence, services.now())
    return None


@atomic
async def _recall_ban(seat: Seat, presence: Presence, now: datetime) -> None:
    """A ban made since the backup is taken to be ours if the member had stopped paying. Any other is asked about."""
    is_new = presence is Presence.BANNED and seat.presence is not Presence.BANNED
    if is_new and all(membership.standing is not Standing.PAID for membership in await memberships_covering(seat)):
        await change(seat, ban_intended_at=now, invite_owed=seat.wanted is Wanted.IN)
        await wake(Seat.filter(id=seat.id), now)
    await change(seat, restored=False)


@atomic
async def confirm(seat: Seat, presence: Presence, now: datetime) -> None:
    if presence is seat.presence:
        return
    was_barred = seat.barred
    await change(seat, presence=presence, requested_at=seat.requested_at if presence is Presence.OUTSIDE else None)
    await timeline.note(seat, now, f"presence: {presence}")
    if seat.barred != was_barred:
        await _note_bar(seat, now)


async def _note_bar(seat: Seat, now: datetime) -> None:
    """A moderator's ban has begun or ended, which changes whether the buyer may be charged."""
    await wake_memberships(seat, now)
    await change(seat, invite_owed=seat.wanted is Wanted.IN)
    moot = [AlertKind.STILL_OUTSIDE, AlertKind.ADMISSION_FAILED] if seat.barred else [AlertKind.MODERATOR_BAN]
    await alerts.resolve(moot, seat, Resolution.FIXED, now)


@atomic
async def stuck(seat: Seat, kind: AlertKind, refused: Refused, now: datetime) -> datetime:
    """The seat keeps its true presence, and gets a reason and an alert."""
    if seat.problem is not refused.reason:
        await timeline.note(seat, now, kind, refused.reason)
    await change(seat, problem=refused.reason)
    await alerts.raise_(kind, seat, now, cause=refused)
    return now + RETRY_REFUSED


@atomic
async def settled(seat: Seat, resolution: Resolution, now: datetime) -> None:
    """The seat is as we want it."""
    removed_at = (seat.removed_at or now) if seat.wanted is Wanted.OUT else None
    await change(seat, problem=None, invite_owed=False, expected_by=None, removed_at=removed_at)
    await alerts.resolve(SEAT_ALERTS, seat, resolution, now)
