"""Bringing a seat to the state that we want."""

from contextlib import suppress
from datetime import datetime
from typing import assert_never

from billing.door import guests
from billing.door.admission import admit
from billing.door.confirming import STALE_READS, read
from billing.door.removal import remove
from billing.door.wanting import load_related, seat_in
from billing.ports import TryLater
from billing.records.models import Seat
from billing.rules.seats import Presence, Wanted
from billing.services import Services
from billing.work.due import or_at_audit, rest, wake


async def keep_due(services: Services, seat: Seat) -> datetime | None:
    await load_related(seat)
    match seat.wanted:
        case Wanted.IN:
            await guests.became_member(seat, services.now())
            due_at = await admit(services, seat)
        case Wanted.OUT:
            due_at = await remove(services, seat)
        case Wanted.UNMANAGED:
            return await guests.keep(services, seat)
        case _:
            assert_never(seat.wanted)
    now = services.now()
    second_looks = [at for at in (seat.ban_in_doubt_until, _moderators_ban_shows_by(seat)) if at and now < at]
    return min([or_at_audit(due_at, now), *second_looks])


def _moderators_ban_shows_by(seat: Seat) -> datetime | None:
    """A removal of ours reads the seat back by itself."""
    unseen = seat.wanted is Wanted.IN and seat.presence is Presence.INSIDE
    return seat.last_banned_at + STALE_READS if unseen and seat.last_banned_at else None


async def keep_now(services: Services, seat: Seat) -> None:
    """Out of turn, for someone who is waiting. If Telegram is silent, the worker finishes it."""
    await wake(Seat.filter(id=seat.id), services.now())
    await seat.refresh_from_db()
    with suppress(TryLater):
        await rest(seat, await keep_due(services, seat))


async def look_at(services: Services, seat: Seat) -> Seat | None:
    """The seat as Telegram has it now, or nothing if the bot may not look."""
    seat = await seat_in(seat.chat_id, seat.person_id)
    before = seat.presence
    if await read(services, seat):
        return None
    if seat.presence is not before and seat.wanted is not Wanted.UNMANAGED:
        await wake(Seat.filter(id=seat.id), services.now())
    return seat
