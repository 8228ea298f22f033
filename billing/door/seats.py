"""Bringing a seat to the state that we want, and hearing from Telegram about it."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import assert_never

from billing.door import guests
from billing.door.admission import admit
from billing.door.confirming import STALE_READS, read
from billing.door.removal import remove
from billing.door.wanting import load_related, seat_in
from billing.ports import TryLater
from billing.records.database import atomic, change
from billing.records.lookups import person_with
from billing.records.models import Chat, Person, Seat
from billing.roster import timeline
from billing.rules.seats import Presence, Wanted
from billing.services import Services
from billing.work.due import or_at_audit, rest, wake
from billing.work.lane_time import in_lane
from billing.work.lease import buyer_lane, holding


@dataclass(frozen=True)
class Move:
    """What a moderator had to do with a change in someone's place."""

    banned: bool
    ban_changed_at: datetime | None
    """When they lifted or replaced a ban."""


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


async def asked_to_join(services: Services, chat_telegram_id: int, telegram_id: int) -> int | None:
    """Keep the request, to be approved when it is paid for. Gives the chat's id if they have yet to pay."""
    chat, person = await Chat.get_or_none(telegram_id=chat_telegram_id), await Person.get(telegram_id=telegram_id)
    if chat is None:
        return None
    async with holding(services, buyer_lane(chat.creator_id, person.id)):
        seat = await _note_request(chat, person, services.now())
    return None if seat.wanted is Wanted.IN else chat.id


async def moved(services: Services, chat_telegram_id: int, telegram_id: int, move: Move) -> None:
    """Telegram says that someone's place in a chat changed."""
    seat = await Seat.get_or_none(chat__telegram_id=chat_telegram_id, person_id=person_with(telegram_id))
    if seat:
        async with holding(services, seat.lane):
            await _note_move(await Seat.get(id=seat.id).select_related("chat"), move, services.now())


@atomic
async def _note_request(chat: Chat, person: Person, now: datetime) -> Seat:
    seat = await seat_in(chat.id, person.id)
    await change(seat, requested_at=now)
    await timeline.note(seat, now, "asked to join", by=person.telegram_id)
    if seat.wanted is Wanted.IN:
        await wake(Seat.filter(id=seat.id), now)
    return seat


@atomic
async def _note_move(seat: Seat, move: Move, now: datetime) -> None:
    changed_at, intended_at = move.ban_changed_at, seat.ban_intended_at
    if move.banned:
        await change(seat, last_banned_at=now)
    if changed_at and intended_at and in_lane(changed_at) >= intended_at.replace(microsecond=0):
        await change(seat, ban_intended_at=None, ban_in_doubt_until=None, presence=Presence.UNKNOWN)
    await wake(Seat.filter(id=seat.id), now)
