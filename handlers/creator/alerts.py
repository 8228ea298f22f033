"""/alerts, and the buttons under an alert."""

from datetime import UTC, datetime, timedelta
from typing import assert_never

from aiogram import F, Router
from aiogram.filters import Command
from aiogram.filters.callback_data import CallbackData
from aiogram.types import BufferedInputFile

from billing.messages import alert_views, group_remedies, remedies
from billing.services import Services
from handlers.buttons.alerts import (
    AboutAlert,
    AboutGroup,
    GiveAllTime,
    GiveTime,
    GroupRemedy,
    ListAlerts,
    OneByOne,
    Remedy,
    SendEvidence,
)
from handlers.permissions import OWNERS_ONLY
from handlers.screens import disputes
from handlers.screens.alerts import alert as alert_screen
from handlers.screens.screen import Screen
from handlers.talk import Talk

PAGE = 5


def router() -> Router:
    router = Router()
    router.message.register(list_alerts, Command("alerts", ignore_case=True))
    router.callback_query.register(list_alerts, ListAlerts.filter())
    router.callback_query.register(one_by_one, OneByOne.filter())
    router.callback_query.register(remedy, AboutAlert.filter(F.remedy == Remedy.FORGET_CHAT), flags=OWNERS_ONLY)
    router.callback_query.register(remedy, AboutAlert.filter())
    router.callback_query.register(give_time, GiveTime.filter())
    router.callback_query.register(remedy_all, AboutGroup.filter())
    router.callback_query.register(give_all_time, GiveAllTime.filter())
    router.callback_query.register(send_evidence, SendEvidence.filter())
    return router


async def list_alerts(_: object, talk: Talk, services: Services, callback_data: ListAlerts | None = None) -> None:
    skip = callback_data.skip if callback_data else 0
    alerts, total = await alert_views.all_open(services, skip, PAGE)
    for alert in alerts:
        await talk.send(alert_screen(talk.voice, alert))
    if (left := total - skip - PAGE) > 0 or (total and not alerts):
        await _offer_more(talk, left if alerts else total, ListAlerts(skip=skip + PAGE if alerts else 0))
    elif not total:
        await talk.say("alerts.none")


async def one_by_one(_: object, callback_data: OneByOne, talk: Talk, services: Services) -> None:
    group_id = callback_data.group_id
    alerts, left = await alert_views.open_in_group(services, group_id, callback_data.after_id, PAGE)
    for alert in alerts:
        await talk.send(alert_screen(talk.voice, alert))
    if left:
        await _offer_more(talk, left, OneByOne(group_id=group_id, after_id=alerts[-1].id))
    elif not alerts:
        await talk.remark("alerts.no_more")


async def _offer_more(talk: Talk, count: int, more: CallbackData) -> None:
    await talk.send(Screen(talk.words("alerts.more", count=count), rows=[[talk.voice.press(more, "button.more")]]))


async def remedy(_: object, callback_data: AboutAlert, talk: Talk, services: Services) -> None:
    match callback_data.remedy:
        case Remedy.TRY_AGAIN:
            alert = await remedies.try_again(services, callback_data.id)
        case Remedy.LET_STAY:
            alert = await remedies.let_stay(services, callback_data.id, by=talk.user_id)
        case Remedy.LIFT_BAN:
            alert = await remedies.lift_ban(services, callback_data.id, by=talk.user_id)
        case Remedy.REFUSE_TIME:
            alert = await remedies.refuse_time(services, callback_data.id)
        case Remedy.FORGET_CHAT:
            alert = await remedies.forget_chat(services, callback_data.id)
        case Remedy.DISMISS:
            alert = await remedies.dismiss(services, callback_data.id)
        case _:
            assert_never(callback_data.remedy)
    await talk.show(alert_screen(talk.voice, alert))
    if alert.resolution is None:
        await talk.remark("alert.still_open")


async def give_time(_: object, callback_data: GiveTime, talk: Talk, services: Services) -> None:
    beyond = datetime.fromtimestamp(callback_data.beyond_unix, UTC) if callback_data.beyond_unix else None
    extra = timedelta(days=callback_data.days)
    alert = await remedies.give_time(services, callback_data.alert_id, extra, beyond=beyond, by=talk.user_id)
    await talk.show(alert_screen(talk.voice, alert))
    await talk.remark("alert.time_given", until=alert.membership and alert.membership.state.access_until)


async def remedy_all(_: object, callback_data: AboutGroup, talk: Talk, services: Services) -> None:
    match callback_data.remedy:
        case GroupRemedy.TRY_AGAIN:
            await group_remedies.try_again(services, callback_data.id)
            await talk.remark("alerts.trying_again")
        case GroupRemedy.DISMISS:
            group = await group_remedies.dismiss(services, callback_data.id, up_to=callback_data.up_to)
            await talk.show(alert_screen(talk.voice, group))
        case GroupRemedy.LET_STAY:
            up_to, by = callback_data.up_to, talk.user_id
            group = await group_remedies.let_stay(services, callback_data.id, up_to=up_to, by=by)
            await talk.show(alert_screen(talk.voice, group))
        case _:
            assert_never(callback_data.remedy)


async def give_all_time(_: object, callback_data: GiveAllTime, talk: Talk, services: Services) -> None:
    extra = timedelta(days=callback_data.days)
    group, count = await group_remedies.give_time(
        services,
        callback_data.group_id,
        extra,
        up_to=callback_data.up_to,
        turn=callback_data.turn,
        by=talk.user_id,
    )
    await talk.show(alert_screen(talk.voice, group))
    await talk.remark("alerts.time_given" if count else "alerts.time_given_before", count=count, span=extra)


async def send_evidence(_: object, callback_data: SendEvidence, talk: Talk, services: Services) -> None:
    text = disputes.evidence(await alert_views.of_dispute(services, callback_data.alert_id))
    await talk.bot.send_document(talk.user_id, BufferedInputFile(text.encode(), "access-history.txt"))
