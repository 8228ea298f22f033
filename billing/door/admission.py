"""Letting someone in: unban, link, approve."""

from datetime import datetime, timedelta

from billing.door.chats import out_of_reach
from billing.door.confirming import confirm, just_banned, read, settled, stuck
from billing.door.wanting import MAYBE_BANNED, memberships_covering
from billing.memberships.store import load_state
from billing.messages import alerts, notices
from billing.ports import Reason, Refused
from billing.records.database import atomic, change
from billing.records.models import Seat
from billing.roster import timeline
from billing.rules.notices import Notice, NoticeKind
from billing.rules.seats import Presence
from billing.services import Services
from billing.views import AlertKind, Resolution

EXPECTED_WITHIN = timedelta(hours=24)
UNTIL_BAN_SHOWS = timedelta(seconds=5)


async def admit(services: Services, seat: Seat) -> datetime | None:
    if await _our_ban_is_yet_to_show(services, seat):
        return services.now() + UNTIL_BAN_SHOWS
    refused = await out_of_reach(seat.chat) or await _clear_the_way(services, seat)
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


async def _our_ban_is_yet_to_show(services: Services, seat: Seat) -> bool:
    """Telegram lifts only a ban that it shows, and reports success either way."""
    may_have_worked = seat.ban_intended_at and seat.problem in MAYBE_BANNED and just_banned(seat, services.now())
    if not may_have_worked or seat.presence is Presence.BANNED:
        return False
    return await read(services, seat) is None and seat.presence in (Presence.INSIDE, Presence.OUTSIDE)


async def _clear_the_way(services: Services, seat: Seat) -> Refused | None:
    """Lift our ban and approve a waiting request, leaving the seat's presence known."""
    if seat.ban_intended_at and seat.problem not in MAYBE_BANNED and seat.presence is Presence.INSIDE:
        await _withdraw_removal(services, seat)
    # A read just after a ban can still say "member", so a ban that was not refused is taken to have worked.
    was_banned = bool(seat.ban_intended_at) and (seat.problem in MAYBE_BANNED or seat.presence is Presence.BANNED)
    if seat.ban_intended_at:
        if refused := await services.door.unban(seat.chat.telegram_id, seat.person.telegram_id):
            return refused
        await _unbanned(seat, was_banned, services.now())
    if not (was_banned or seat.requested_at) and (refused := await read(services, seat)):
        return refused
    return await _approve(services, seat) if seat.requested_at or seat.presence is Presence.OUTSIDE else None


async def _withdraw_removal(services: Services, seat: Seat) -> None:
    """It was refused. Unless the creator can be seen to have done it for us, any ban from now on is a moderator's."""
    await read(services, seat)
    if seat.presence is not Presence.BANNED:
        await change(seat, ban_intended_at=None, problem=None, invite_owed=seat.presence is Presence.OUTSIDE)


async def _approve(services: Services, seat: Seat) -> Refused | None:
    """Even with no request heard of: Telegram announces none to a bot that may not invite, and cannot list them."""
    refused = await services.door.approve(seat.chat.telegram_id, seat.person.telegram_id)
    if refused is None:
        await confirm(seat, Presence.INSIDE, services.now())
    elif seat.requested_at is None:
        return None
    elif refused.reason is not Reason.NO_REQUEST:
        return refused
    await change(seat, requested_at=None)
    return await read(services, seat) if refused else None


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
