"""Undoing a test membership, as if it had never been."""

from billing.door.confirming import read
from billing.door.wanting import load_related, memberships_covering
from billing.memberships.store import seats_of
from billing.messages import alerts
from billing.messages.alert_delivery import send_alert
from billing.ports import Refused
from billing.records.database import atomic, change
from billing.records.models import Alert, Membership, Rehearsal, Seat, Shift, TimelineEntry
from billing.records.tables import delete_with_children
from billing.rehearsal.values import SOURCE
from billing.rules.seats import Presence, Wanted
from billing.services import Services
from billing.views import Resolution
from billing.work.leaping import come_back
from billing.work.lease import holding


async def see_guest_out(services: Services, rehearsal: Rehearsal) -> None:
    """Safe to repeat."""
    if rehearsal.guest_id is None:
        return
    if membership := await Membership.get_or_none(offer_id=rehearsal.offer_id, person_id=rehearsal.guest_id):
        async with holding(services, membership.lane):
            await change(rehearsal, chats_left=await vacate(services, membership))
            await erase(services, membership)
    await change(rehearsal, guest_id=None)


async def vacate(services: Services, membership: Membership) -> list[str]:
    """Leave them outside and unbanned. Gives the titles of the chats where Telegram refused. Hold their lane."""
    return [seat.chat.title for seat in await _own_seats(membership) if await _vacate(services, seat)]


async def erase(services: Services, membership: Membership) -> None:
    """Hold their lane. The messages of their alerts are first rewritten as closed."""
    seats = await _own_seats(membership)
    chat_ids = [seat.chat_id for seat in seats]
    async with holding(services, f"creator:{membership.creator_id}"):
        for alert in await Alert.filter(person_id=membership.person_id):
            if (alert.membership_id == membership.id or alert.chat_id in chat_ids) and alert.resolution is None:
                await alerts.close(alert, Resolution.ENDED, services.now())
                await send_alert(services, alert)
        await _delete(services, membership, chat_ids)


async def _own_seats(membership: Membership) -> list[Seat]:
    """Those that are on record, and that no other membership entitles them to."""
    seats = []
    for seat in await seats_of(membership):
        others = [each for each in await memberships_covering(seat) if each.id != membership.id]
        if seat.id and not any(each.standing.entitles for each in others):
            await load_related(seat)
            seats.append(seat)
    return seats


async def _vacate(services: Services, seat: Seat) -> Refused | None:
    """A moderator's ban stays."""
    if seat.wanted is Wanted.UNMANAGED and seat.ban_intended_at is None:
        return None
    if (refused := await read(services, seat)) or seat.barred:
        return refused
    where = seat.chat.telegram_id, seat.person.telegram_id
    if seat.presence is Presence.INSIDE:
        await change(seat, ban_intended_at=services.now())
        if refused := await services.door.ban(*where):
            return refused
    return await services.door.unban(*where) if seat.ban_intended_at else None


@atomic
async def _delete(services: Services, membership: Membership, chat_ids: list[int]) -> None:
    for of_seat in (Alert, TimelineEntry):
        await of_seat.filter(person_id=membership.person_id, chat_id__in=chat_ids).delete()
    await Seat.filter(person_id=membership.person_id, chat_id__in=chat_ids, expelled=False).delete()
    await Shift.filter(offer_id=membership.offer_id, source=SOURCE).delete()
    await delete_with_children(membership)
    await come_back(services, membership.lane)
