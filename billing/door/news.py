"""What Telegram says has happened at the door. It is noted, and the seat is woken to deal with it."""

from dataclasses import dataclass
from datetime import datetime

from billing.door.wanting import seat_in
from billing.records.database import atomic, change
from billing.records.lookups import person_with
from billing.records.models import Chat, Cover, Person, Seat
from billing.roster import people, timeline
from billing.rules.guests import Entrance, Guest
from billing.rules.seats import Presence, Wanted
from billing.services import Services
from billing.views import Profile
from billing.work.due import wake
from billing.work.lane_time import in_lane
from billing.work.lease import buyer_lane, holding


@dataclass(frozen=True)
class Move:
    """What a moderator had to do with a change in someone's place."""

    banned: bool
    ban_changed_at: datetime | None
    """When they lifted or replaced a ban."""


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


async def entered(services: Services, chat_telegram_id: int, who: Profile, entrance: Entrance, *, exempt: bool) -> None:
    """Who comes and goes in a chat that no offer includes is not our business."""
    chat = await Chat.get_or_none(telegram_id=chat_telegram_id, forgotten=False)
    if chat is None or not await Cover.exists(chat=chat):
        return
    await people.meet_in_passing(who)
    person = await Person.get(telegram_id=who.telegram_id)
    async with holding(services, buyer_lane(chat.creator_id, person.id)):
        await _note_entry(chat, person, entrance, exempt, services.now())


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


@atomic
async def _note_entry(chat: Chat, person: Person, entrance: Entrance, exempt: bool, now: datetime) -> None:
    seat = await seat_in(chat.id, person.id)
    if seat.wanted is not Wanted.UNMANAGED:
        await change(seat, guest=Guest.EXEMPT if exempt else seat.guest)
    elif seat.guest in (None, Guest.EXEMPT, Guest.EVICTED):
        await change(seat, guest=Guest.NEW, entrance=entrance, entered_at=now)
        await wake(Seat.filter(id=seat.id), now)
