"""What can be done at once about many alerts with one cause."""

from contextlib import suppress
from datetime import timedelta

from tortoise.expressions import Q, Subquery

from billing.door import chats
from billing.errors import Denied, Why
from billing.memberships.store import load_state
from billing.messages import alerts, groups, remedies
from billing.messages.alert_views import GroupView, group_view
from billing.records.database import atomic, change
from billing.records.models import Alert, AlertGroup, Chat, Membership, Seat
from billing.services import Services
from billing.views import AlertKind, Resolution
from billing.work.due import wake
from billing.work.lease import holding

TRIED_AGAIN = AlertKind.REMOVAL_FAILED, AlertKind.ADMISSION_FAILED
DISMISSED = AlertKind.STILL_OUTSIDE, AlertKind.SALE_REFUSED
GIVEN_TIME = AlertKind.UNREACHABLE, AlertKind.TIME_ASKED
MOST_GIVEN_TIME = 100
"""Each is read from the collector while the creator waits."""
LET_STAY = (AlertKind.STRANGER,)
MOST_LET_STAY = 500
"""At one press. The group's message then shows the rest."""


async def try_again(services: Services, group_id: int) -> None:
    """The worker does it, and the group's message shows how it went."""
    group = await _open(group_id, TRIED_AGAIN)
    await chats.check(services, (await Chat.get(id=group.chat_id)).telegram_id)
    people = Subquery(groups.open_in(group.id).values("person_id"))
    await wake(Seat.filter(chat_id=group.chat_id, person_id__in=people), services.now())
    services.work_arrived.set()


async def dismiss(services: Services, group_id: int, *, up_to: int) -> GroupView:
    group = await _open(group_id, DISMISSED)
    seen = await groups.open_in(group.id).filter(id__lte=up_to)
    group.most_open = max(group.most_open, len(seen))
    for alert in seen:
        await alerts.close(alert, Resolution.DISMISSED, services.now())
    return await group_view(group)


async def let_stay(services: Services, group_id: int, *, up_to: int, by: int) -> GroupView:
    group = await _open(group_id, LET_STAY)
    seen = await groups.open_in(group.id).filter(id__lte=up_to).order_by("id").limit(MOST_LET_STAY)
    group.most_open = max(group.most_open, len(seen))
    for alert in seen:
        with suppress(Denied):  # They have left or paid meanwhile.
            await remedies.let_stay(services, alert.id, by)
    return await group_view(group)


async def give_time(
    services: Services, group_id: int, extra: timedelta, *, up_to: int, turn: int, by: int
) -> tuple[GroupView, int]:
    """Gives how many got it. A second press in one `turn` only finishes what the first could not."""
    async with holding(services, f"alert group:{group_id}"):
        group = await _open(group_id, GIVEN_TIME)
        waiting = groups.open_in(group.id).filter(Q(last_gift_of_time=None) | Q(last_gift_of_time__lt=turn))
        seen = await waiting.filter(id__lte=up_to).limit(MOST_GIVEN_TIME) if turn == group.gifts_of_time else []
        count = 0
        for alert in seen:
            with suppress(Denied):  # They have paid meanwhile.
                await _give_time(services, alert, extra, by)
                count += 1
            await change(alert, last_gift_of_time=turn)
        if seen:
            await _end_turn(services, group, seen[0])
    group.most_open = max(group.most_open, len(seen))
    return await group_view(group), count


async def _give_time(services: Services, alert: Alert, extra: timedelta, by: int) -> None:
    recovery = (await load_state(await Membership.get(id=alert.membership_id))).recovery
    beyond = recovery.given_until if recovery else None
    await remedies.give_time(services, alert.id, extra, beyond=beyond, by=by)


@atomic
async def _end_turn(services: Services, group: AlertGroup, any_alert: Alert) -> None:
    await change(group, gifts_of_time=group.gifts_of_time + 1)
    await groups.note_change(group.id)
    await wake(Alert.filter(id=any_alert.id), services.now())


async def _open(group_id: int, kinds: tuple[AlertKind, ...]) -> AlertGroup:
    group = await AlertGroup.get_or_none(id=group_id, kind__in=kinds)
    if group is None:
        raise Denied(Why.NOT_FOUND)
    if not await groups.open_in(group.id).exists():
        raise Denied(Why.ALERT_CLOSED)
    return group
