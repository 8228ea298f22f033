"""Recording what Telegram has said about a seat. The creator sees nothing else."""

from datetime import datetime, timedelta

from billing.door.chats import out_of_reach
from billing.door.wanting import SEAT_ALERTS, memberships_covering, wake_memberships
from billing.messages import alerts
from billing.ports import Refused
from billing.records.database import atomic, change
from billing.records.models import Seat, TimelineEntry
from billing.roster import timeline
from billing.rules.seats import Presence, Wanted
from billing.services import Services
from billing.views import AlertKind, Resolution
from billing.work.due import wake

RETRY_REFUSED = timedelta(hours=6)
"""A refused seat is also tried at once when the bot's rights come back."""
STALE_READS = timedelta(minutes=2)
"""For a while after a ban Telegram can still say "member", even once the ban has been lifted."""


async def read(services: Services, seat: Seat) -> Refused | None:
    chat = seat.chat
    presence = await out_of_reach(chat) or await services.door.presence(chat.telegram_id, seat.person.telegram_id)
    if isinstance(presence, Refused):
        return presence
    seems_back = (seat.presence, presence, seat.wanted) == (Presence.OUTSIDE, Presence.INSIDE, Wanted.IN)
    if seems_back and just_banned(seat, services.now()):
        return None
    if seat.restored or seat.ban_in_doubt_until:
        await _recall_ban(seat, presence, services.now())
    await confirm(seat, presence, services.now())
    return None


def just_banned(seat: Seat, now: datetime) -> bool:
    return seat.last_banned_at is not None and now < seat.last_banned_at + STALE_READS


@atomic
async def _recall_ban(seat: Seat, presence: Presence, now: datetime) -> None:
    """A ban with no intent on record may still be ours. Any other is asked about.

    It is if one of ours went unanswered, or if it was made since the backup and the member had stopped paying.
    """
    if presence is Presence.BANNED and seat.presence is not Presence.BANNED:
        paid_up = any(membership.standing.owes_nothing for membership in await memberships_covering(seat))
        if seat.ban_in_doubt_until or not paid_up:
            await change(seat, ban_intended_at=seat.ban_intended_at or now, invite_owed=seat.wanted is Wanted.IN)
            await wake(Seat.filter(id=seat.id), now)
    doubt = seat.ban_in_doubt_until
    await change(seat, restored=False, ban_in_doubt_until=doubt if doubt and now < doubt else None)


@atomic
async def confirm(seat: Seat, presence: Presence, now: datetime) -> None:
    if presence is seat.presence:
        return
    was_barred = seat.barred
    await change(seat, presence=presence, requested_at=seat.requested_at if presence is Presence.OUTSIDE else None)
    await timeline.note(seat, now, timeline.seen(presence))
    if seat.barred != was_barred:
        await _note_bar(seat, now)


async def was_ever_inside(seat: Seat) -> bool:
    line = timeline.seen(Presence.INSIDE)
    return await TimelineEntry.exists(person_id=seat.person_id, chat_id=seat.chat_id, what=line)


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
