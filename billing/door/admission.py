"""Letting someone in: unban, link, approve."""

from datetime import datetime, timedelta

from billing import timeline
from billing.door.confirming import confirm, read, settled, stuck
from billing.door.wanting import MAYBE_BANNED, memberships_covering
from billing.memberships.store import load_state
from billing.messages import alerts, notices
from billing.ports import Reason, Refused
from billing.records.database import atomic, change
from billing.records.models import Seat
from billing.rules.notices import Notice, NoticeKind
from billing.rules.seats import Presence
from billing.services import Services
from billing.views import AlertKind, Resolution

EXPECTED_WITHIN = timedelta(hours=24)


async def admit(services: Services, seat: Seat) -> datetime | None:
    refused = await _clear_the_way(services, seat)
    if refused is None and seat.presence is Presence.OUTSIDE and seat.invite_owed:
        refused = await _invite(services, seat)
    now = services.now()
    if refused and (seat.invite_owed or seat.presence is not Presence.INSIDE):
        return await stuck(seat, AlertKind.ADMISSION_FAILED, refused, now)
    if seat.presence is Presence.INSIDE:
        await settled(seat, Resolution.ADMITTED, now)
    elif seat.barred:
        await _report_bar(seat, now)
    elif seat.expected_by:
        if now < seat.expected_by:
            return seat.expected_by
        await _report_still_outside(seat, now)
    return None


async def _clear_the_way(services: Services, seat: Seat) -> Refused | None:
    """Lift our ban and approve a waiting request, leaving the seat's presence known."""
    chat_id, user_id = seat.chat.telegram_id, seat.person.telegram_id
    if seat.ban_intended_at:
        if refused := await services.door.unban(chat_id, user_id):
            return refused
        # A read just after a ban can still say "member", so a ban that was not refused is taken to have worked.
        ban_worked = seat.problem in MAYBE_BANNED or seat.presence is Presence.BANNED
        await _unbanned(seat, ban_worked, services.now())
        if ban_worked:
            return None
    if seat.requested_at:
        refused = await services.door.approve(chat_id, user_id)
        if refused and refused.reason is not Reason.NO_REQUEST:
            return refused
        await change(seat, requested_at=None)
        if refused is None:
            await confirm(seat, Presence.INSIDE, services.now())
            return None
    refused = await read(services, seat)
    if refused is None and seat.presence is Presence.OUTSIDE:
        await _approve_unheard_request(services, seat)
    return refused


async def _approve_unheard_request(services: Services, seat: Seat) -> None:
    """Telegram announces no request to a bot that may not invite, forgets one after a day, and cannot list them."""
    if await services.door.approve(seat.chat.telegram_id, seat.person.telegram_id) is None:
        await confirm(seat, Presence.INSIDE, services.now())


@atomic
async def _unbanned(seat: Seat, ban_worked: bool, now: datetime) -> None:
    if ban_worked:
        await confirm(seat, Presence.OUTSIDE, now)
    await change(seat, ban_intended_at=None, problem=None)


async def _invite(services: Services, seat: Seat) -> Refused | None:
    link = await services.door.invite_link(seat.chat.telegram_id, seat.person.telegram_id)
    if isinstance(link, Refused):
        return link
    await _invited(seat, link, services.now())
    return None


@atomic
async def _invited(seat: Seat, link: str, now: datetime) -> None:
    await change(seat, invite_link=link, invite_owed=False, problem=None, expected_by=now + EXPECTED_WITHIN)
    await alerts.resolve([AlertKind.ADMISSION_FAILED], seat, Resolution.FIXED, now)
    await timeline.note(seat, now, "invited")
    entitling = [membership for membership in await memberships_covering(seat) if membership.standing.entitles]
    for membership in entitling[:1]:
        await notices.queue(membership, await load_state(membership), [Notice(NoticeKind.INVITE)], now)


@atomic
async def _report_bar(seat: Seat, now: datetime) -> None:
    """The creator is asked once for each time that we would have let the member in."""
    if seat.invite_owed:
        await change(seat, invite_owed=False, expected_by=None)
        await alerts.raise_(AlertKind.MODERATOR_BAN, seat, now)


@atomic
async def _report_still_outside(seat: Seat, now: datetime) -> None:
    await change(seat, expected_by=None)
    await alerts.raise_(AlertKind.STILL_OUTSIDE, seat, now)
