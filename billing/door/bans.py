"""Bans that the creator orders or overrules. Callers hold the buyer's lane."""

from datetime import datetime

from billing.door.wanting import memberships_covering, seat_in, wake_memberships, want
from billing.messages import alerts
from billing.records.database import atomic, change
from billing.records.models import Chat, Seat
from billing.roster import timeline
from billing.rules.seats import Presence, Wanted
from billing.rules.state import Standing
from billing.views import AlertKind, Resolution
from billing.work.due import wake


@atomic
async def expel(person_id: int, by: int, now: datetime) -> None:
    """They can buy a seat in none of the creator's chats, and lose those that a membership gave them."""
    for chat in await Chat.filter(forgotten=False).order_by("id"):
        seat = await seat_in(chat.id, person_id)
        await change(seat, expelled=True)
        bought = any(each.standing is not Standing.PENDING for each in await memberships_covering(seat))
        if bought and seat.wanted is not Wanted.OUT:
            await want(seat, Wanted.OUT, Resolution.ENDED, now, by)
        await wake(Seat.filter(id=seat.id, wanted=Wanted.OUT), now)


@atomic
async def lift(seat: Seat, by: int, now: datetime) -> None:
    """Once a moderator's ban is ours, it ends like any of ours: when its buyer is entitled."""
    if seat.presence is Presence.BANNED and seat.ban_intended_at is None:
        await change(seat, ban_intended_at=now, invite_owed=True)
    await change(seat, expelled=False)
    await alerts.resolve([AlertKind.MODERATOR_BAN], seat, Resolution.FIXED, now)
    await timeline.note(seat, now, "ban lifted", by=by)
    await wake(Seat.filter(id=seat.id), now)
    await wake_memberships(seat, now)
