"""From a buyer's memberships to where we want them."""

from collections import defaultdict
from datetime import datetime

from billing.messages import alerts
from billing.ports import Reason
from billing.records import walls
from billing.records.database import change
from billing.records.lookups import find, get
from billing.records.models import Chat, Cover, Membership, Person, Seat
from billing.roster import timeline
from billing.rules.guests import Guest
from billing.rules.seats import Presence, Wanted, wanted_for
from billing.rules.state import Standing
from billing.views import AlertKind, Resolution
from billing.work.due import wake
from billing.work.lease import buyer_lane

SEAT_ALERTS = (AlertKind.REMOVAL_FAILED, AlertKind.ADMISSION_FAILED, AlertKind.MODERATOR_BAN, AlertKind.STILL_OUTSIDE)
MAYBE_BANNED = None, Reason.OTHER
"""With these problems a ban of ours may have worked, although Telegram still shows a member."""


async def update_seats(person_id: int, now: datetime) -> None:
    lane = buyer_lane(walls.creator_id(), person_id)
    standings: dict[int, list[Standing]] = defaultdict(list)
    for membership in await find(Membership, lane=lane):
        for cover in await find(Cover, offer_id=membership.offer_id):
            standings[cover.chat_id].append(membership.standing)

    seats = await find(Seat, lane=lane)
    standings |= {seat.chat_id: [Standing.ENDED] for seat in seats if seat.expelled}
    standings |= {s.chat_id: [*standings[s.chat_id], Standing.ENDED] for s in seats if s.guest is Guest.EVICTED}
    known = {seat.chat_id: seat.wanted for seat in seats}
    for chat_id in sorted({*standings, *known}):
        before = known.get(chat_id, Wanted.UNMANAGED)
        if (wanted := wanted_for(standings[chat_id], before)) is not before:
            resolution = _why_in(standings[chat_id]) if wanted is Wanted.IN else Resolution.ENDED
            await want(await seat_in(chat_id, person_id), wanted, resolution, now)


def _why_in(standings: list[Standing]) -> Resolution:
    only_in_grace = {standing for standing in standings if standing.entitles} == {Standing.GRACE}
    return Resolution.TIME_GIVEN if only_in_grace else Resolution.PAID


async def want(seat: Seat, wanted: Wanted, resolution: Resolution, now: datetime, by: int | None = None) -> None:
    await change(
        seat,
        wanted=wanted,
        invite_owed=wanted is Wanted.IN,
        invite_link=None,
        expected_by=None,
        removed_at=None,
        released=False,
    )
    if seat.problem not in MAYBE_BANNED and seat.presence is Presence.INSIDE and wanted is Wanted.UNMANAGED:
        # Their removal was refused, so there is no ban of ours, and any that comes later is a moderator's.
        await change(seat, ban_intended_at=None, problem=None)
    await alerts.resolve(SEAT_ALERTS, seat, resolution, now)
    await timeline.note(seat, now, f"wanted: {wanted}", resolution, by)
    await wake(Seat.filter(id=seat.id), now)


async def seat_in(chat_id: int, person_id: int) -> Seat:
    if not (seats := await find(Seat, chat_id=chat_id, person_id=person_id)):
        lane = buyer_lane(walls.creator_id(), person_id)
        expelled = any(seat.expelled for seat in await find(Seat, lane=lane))
        seats = [await Seat.create(chat_id=chat_id, person_id=person_id, lane=lane, expelled=expelled)]
    await load_related(seats[0])
    return seats[0]


async def load_related(seat: Seat) -> None:
    seat.chat, seat.person = await get(Chat, seat.chat_id), await get(Person, seat.person_id)


async def memberships_covering(seat: Seat) -> list[Membership]:
    """Pending ones too, since a checkout may have been paid without our hearing of it."""
    offer_ids = {cover.offer_id for cover in await find(Cover, chat_id=seat.chat_id)}
    return [each for each in await find(Membership, person_id=seat.person_id) if each.offer_id in offer_ids]


async def wake_memberships(seat: Seat, now: datetime) -> None:
    await wake(Membership.filter(id__in=[membership.id for membership in await memberships_covering(seat)]), now)
