"""/alerts, and the buttons under an alert."""

from datetime import UTC, datetime, timedelta
from typing import assert_never

from aiogram import Router
from aiogram.filters import Command

from billing import remedies
from billing.services import Services
from handlers.buttons import AboutAlert, GiveTime, ListAlerts, Remedy
from handlers.screens.alerts import alert as alert_screen
from handlers.screens.screen import Screen
from handlers.talk import Talk

PAGE = 5


def router() -> Router:
    router = Router()
    router.message.register(list_alerts, Command("alerts", ignore_case=True))
    router.callback_query.register(list_alerts, ListAlerts.filter())
    router.callback_query.register(remedy, AboutAlert.filter())
    router.callback_query.register(give_time, GiveTime.filter())
    return router


async def list_alerts(
    _: object, talk: Talk, services: Services, creator_id: int, callback_data: ListAlerts | None = None
) -> None:
    skip = callback_data.skip if callback_data else 0
    alerts, total = await remedies.open_alerts(services, creator_id, skip, PAGE)
    for alert in alerts:
        await talk.send(alert_screen(talk.voice, alert))
    if (left := total - skip - PAGE) > 0 or (total and not alerts):
        more = talk.voice.press(ListAlerts(skip=skip + PAGE if alerts else 0), "button.more")
        await talk.send(Screen(talk.words("alerts.more", count=left if alerts else total), rows=[[more]]))
    elif not total:
        await talk.say("alerts.none")


async def remedy(_: object, callback_data: AboutAlert, talk: Talk, services: Services, creator_id: int) -> None:
    match callback_data.remedy:
        case Remedy.TRY_AGAIN:
            alert = await remedies.try_again(services, creator_id, callback_data.id)
        case Remedy.LET_STAY:
            alert = await remedies.let_stay(services, creator_id, callback_data.id, by=talk.user_id)
        case Remedy.LIFT_BAN:
            alert = await remedies.lift_ban(services, creator_id, callback_data.id, by=talk.user_id)
        case Remedy.REFUSE_TIME:
            alert = await remedies.refuse_time(services, creator_id, callback_data.id)
        case Remedy.FORGET_CHAT:
            alert = await remedies.forget_chat(services, creator_id, callback_data.id)
        case Remedy.DISMISS:
            alert = await remedies.dismiss(services, creator_id, callback_data.id)
        case _:
            assert_never(callback_data.remedy)
    await talk.show(alert_screen(talk.voice, alert))
    if alert.resolution is None:
        await talk.remark("alert.still_open")


async def give_time(_: object, callback_data: GiveTime, talk: Talk, services: Services, creator_id: int) -> None:
    beyond = datetime.fromtimestamp(callback_data.beyond_unix, UTC) if callback_data.beyond_unix else None
    extra = timedelta(days=callback_data.days)
    alert = await remedies.give_time(
        services, creator_id, callback_data.alert_id, extra, beyond=beyond, by=talk.user_id
    )
    await talk.show(alert_screen(talk.voice, alert))
    await talk.remark("alert.time_given", until=alert.membership and alert.membership.state.access_until)
