"""Sending alerts to a creator's team, and keeping those messages true."""

from datetime import datetime, timedelta

from tortoise.expressions import F

from billing.messages import groups
from billing.messages.alert_views import GroupView, alert_view, group_view
from billing.ports import Refused
from billing.records.database import atomic, change
from billing.records.models import Alert, AlertGroup, Person
from billing.roster import people
from billing.services import Services
from billing.views import AlertView, Profile
from billing.work.due import wake

PAUSE = timedelta(seconds=5)
"""Between two versions of a group's message, since Telegram takes about one message a second for each chat."""
QUIET = timedelta(days=1)
"""A rewritten message makes no sound. So a group's news comes as a new message, once the last is this old."""
QUIET_WITH_DEADLINE = timedelta(hours=1)


async def send_alert(services: Services, alert: Alert) -> datetime | None:
    """Each of the team gets it as a new message, or in its group's. When it changes, those messages are rewritten."""
    team, later = await people.staff(), None
    if alert.group_id:
        if any(_is_owed(alert, reader) for reader in team):
            await _fold_if_many(alert, alert.group_id, services.now())
        later = await _show_groups(services, team)
    if alert.folded < alert.announcements:
        await _show_alone(services, alert, team)
    elif later is None:
        await _withdraw(services, alert, team)
    return later


def _is_owed(alert: Alert, reader: Profile) -> bool:
    heard = alert.folded + len(alert.messages.get(str(reader.telegram_id), []))
    return alert.resolution is None and heard < alert.announcements


async def _show_alone(services: Services, alert: Alert, team: list[Profile]) -> None:
    view = await alert_view(services, alert)
    for reader in team:
        sent: list[int] = alert.messages.get(str(reader.telegram_id), [])
        for message_id in sent:
            await services.office.show_alert(view, reader, message_id)
        if _is_owed(alert, reader) and (new_id := await _announce(services, view, reader)):
            await change(alert, messages=alert.messages | {str(reader.telegram_id): [*sent, new_id]})


async def _withdraw(services: Services, alert: Alert, team: list[Profile]) -> None:
    for reader in team:
        for message_id in alert.messages.get(str(reader.telegram_id), []):
            await services.office.withdraw_alert(reader, message_id)
    await change(alert, messages={})


async def _announce(services: Services, view: AlertView | GroupView, reader: Profile) -> int | None:
    sent = await services.office.show_alert(view, reader, None)
    if isinstance(sent, Refused):
        person = await Person.get(telegram_id=reader.telegram_id)
        await people.mark_unreachable(person, services.platform.shared_bot_id, sent)
        return None
    return sent


@atomic
async def _fold_if_many(alert: Alert, group_id: int, now: datetime) -> None:
    """The group's message takes over from those of all its alerts, which are woken to withdraw their own."""
    if await groups.open_in(group_id).count() < groups.MANY:
        return
    unfolded = groups.open_in(group_id).filter(folded__lt=F("announcements"))
    await wake(unfolded, now, folded=F("announcements"))
    await alert.refresh_from_db(["folded", "announcements"])
    group = await AlertGroup.get(id=group_id)
    quiet = QUIET_WITH_DEADLINE if group.kind in groups.WITH_DEADLINE else QUIET
    if group.announced_at is None or group.announced_at + quiet <= now:
        await change(group, announced_at=now, announcements=group.announcements + 1)
    await groups.note_change(group_id)


async def _show_groups(services: Services, team: list[Profile]) -> datetime | None:
    """All that have changed, since an alert can leave one for another. Gives when to return for any that must wait."""
    waits = []
    for group in await AlertGroup.filter(announced_at__isnull=False, changes__gt=F("changes_shown")).order_by("id"):
        if group.shown_at and services.now() < group.shown_at + PAUSE:
            waits.append(group.shown_at + PAUSE)
        else:
            await _show_group(services, group, team)
    return min(waits, default=None)


async def _show_group(services: Services, group: AlertGroup, team: list[Profile]) -> None:
    view = await group_view(group)
    for reader in team:
        await _show_group_to(services, group, view, reader)
    await change(group, changes_shown=group.changes, shown_at=services.now(), most_open=view.most_open)
    if not view.count:
        await change(group, announced_at=None, messages={}, most_open=0)


async def _show_group_to(services: Services, group: AlertGroup, view: GroupView, reader: Profile) -> None:
    old_id, announcement = group.messages.get(str(reader.telegram_id), (None, None))
    rewrite = old_id and (announcement == group.announcements or not view.count)
    if rewrite and not isinstance(await services.office.show_alert(view, reader, old_id), Refused):
        return
    if view.count and (new_id := await _announce(services, view, reader)):
        await change(group, messages=group.messages | {str(reader.telegram_id): [new_id, group.announcements]})
        if old_id:
            await services.office.withdraw_alert(reader, old_id)
