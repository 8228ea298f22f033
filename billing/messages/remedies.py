"""What a creator can do about an alert."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import datetime, timedelta

from billing.door import bans, chats, guests
from billing.door.seats import keep_now
from billing.errors import Denied, Why
from billing.memberships import giving
from billing.memberships.review import review_now
from billing.memberships.store import load_state
from billing.messages import alerts, notices
from billing.messages.alert_views import alert_view
from billing.ports import TryLater
from billing.records import walls
from billing.records.database import atomic
from billing.records.models import Alert, Chat, Membership, Seat
from billing.rules.notices import Notice, NoticeKind
from billing.services import Services
from billing.views import AlertKind, AlertView, Resolution
from billing.work.lease import buyer_lane, holding

MOST_TIME_GIVEN = timedelta(days=60)
DISMISSED = (
    AlertKind.MODERATOR_BAN,
    AlertKind.STILL_OUTSIDE,
    AlertKind.REFUND_FAILED,
    AlertKind.OVERPAID,
    AlertKind.DEBITS_REFUSED,
    AlertKind.SALE_REFUSED,
    AlertKind.STRAYS,
)
"""These ask for a judgement. The others stay until the problem is gone."""


async def give_time(
    services: Services, alert_id: int, extra: timedelta, *, beyond: datetime | None, by: int
) -> AlertView:
    """`beyond` is the time already given when the creator was asked, so that a double tap gives it once."""
    async with answering(services, alert_id, AlertKind.UNREACHABLE, AlertKind.TIME_ASKED) as alert:
        membership = await Membership.get(id=alert.membership_id)
        await _extend(membership, min(extra, MOST_TIME_GIVEN), beyond, by, services.now())
        with suppress(TryLater):  # So that the answer shows a lapsed member's new standing.
            await review_now(services, membership)
    return await alert_view(services, await Alert.get(id=alert_id))


async def refuse_time(services: Services, alert_id: int) -> AlertView:
    async with answering(services, alert_id, AlertKind.TIME_ASKED) as alert:
        await _refuse(alert, await Membership.get(id=alert.membership_id), services.now())
    return await alert_view(services, alert)


async def try_again(services: Services, alert_id: int) -> AlertView:
    kinds = AlertKind.REMOVAL_FAILED, AlertKind.ADMISSION_FAILED, AlertKind.RIGHTS_LOST, AlertKind.CHAT_PUBLIC
    alert = await open_alert(alert_id, *kinds)
    await chats.check(services, (await Chat.get(id=alert.chat_id)).telegram_id)
    if alert.person_id:
        async with holding(services, buyer_lane(walls.creator_id(), alert.person_id)):
            await keep_now(services, await seat_of(alert))
    return await alert_view(services, await Alert.get(id=alert_id))


async def let_stay(services: Services, alert_id: int, by: int) -> AlertView:
    """The seat is left alone until its buyer pays again."""
    async with answering(services, alert_id, AlertKind.REMOVAL_FAILED, AlertKind.STRANGER) as alert:
        await guests.let_stay(await seat_of(alert), by, services.now())
    return await alert_view(services, await Alert.get(id=alert_id))


async def lift_ban(services: Services, alert_id: int, by: int) -> AlertView:
    async with answering(services, alert_id, AlertKind.MODERATOR_BAN) as alert:
        await bans.lift(await seat_of(alert), by, services.now())
    return await alert_view(services, await Alert.get(id=alert_id))


async def forget_chat(services: Services, alert_id: int) -> AlertView:
    alert = await open_alert(alert_id, AlertKind.RIGHTS_LOST, AlertKind.CHAT_PUBLIC)
    await chats.forget(await Chat.get(id=alert.chat_id), services.now())
    return await alert_view(services, await Alert.get(id=alert_id))


async def dismiss(services: Services, alert_id: int) -> AlertView:
    alert = await open_alert(alert_id, *DISMISSED)
    await alerts.close(alert, Resolution.DISMISSED, services.now())
    return await alert_view(services, alert)


async def open_alert(alert_id: int, *kinds: AlertKind) -> Alert:
    alert = await Alert.get_or_none(id=alert_id, kind__in=kinds)
    if alert is None:
        raise Denied(Why.NOT_FOUND)
    if alert.resolution:
        raise Denied(Why.ALERT_CLOSED)
    return alert


@asynccontextmanager
async def answering(services: Services, alert_id: int, *kinds: AlertKind) -> AsyncIterator[Alert]:
    """Hold the lane of the alert's buyer, with the alert still open once we have it."""
    alert = await open_alert(alert_id, *kinds)
    async with holding(services, buyer_lane(walls.creator_id(), alert.person_id or 0)):
        yield await open_alert(alert_id, *kinds)


async def seat_of(alert: Alert) -> Seat:
    return await Seat.get(chat_id=alert.chat_id, person_id=alert.person_id).select_related("chat", "person")


@atomic
async def _extend(membership: Membership, extra: timedelta, beyond: datetime | None, by: int, now: datetime) -> None:
    recovery = (await load_state(membership)).recovery
    if recovery is None:
        raise Denied(Why.ALERT_CLOSED)
    if recovery.given_until == beyond:
        await giving.longer_grace(membership, recovery, extra, by, now)


@atomic
async def _refuse(alert: Alert, membership: Membership, now: datetime) -> None:
    await alerts.close(alert, Resolution.TIME_REFUSED, now)
    await notices.queue(membership, await load_state(membership), [Notice(NoticeKind.TIME_REFUSED)], now)
