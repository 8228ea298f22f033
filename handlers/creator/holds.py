"""/hold: making removals and retries wait, and letting them go on."""

from aiogram import Router
from aiogram.filters import Command

from billing.operations import holds
from billing.services import Services
from billing.views import HoldReason
from handlers.buttons.alerts import LiftHolds, PlaceHold, ShowHolds
from handlers.screens.screen import Screen
from handlers.talk import Talk


def router() -> Router:
    router = Router()
    router.message.register(show, Command("hold", ignore_case=True))
    router.callback_query.register(show, ShowHolds.filter())
    router.callback_query.register(place, PlaceHold.filter())
    router.callback_query.register(lift, LiftHolds.filter())
    return router


async def show(_: object, talk: Talk, services: Services) -> None:
    await talk.send(await _as_it_stands(talk, services))


async def place(_: object, talk: Talk, services: Services) -> None:
    await holds.place(HoldReason.BY_HAND, services.now())
    await talk.show(Screen(talk.words("hold.placed")))


async def lift(_: object, callback_data: LiftHolds, talk: Talk, services: Services) -> None:
    if await holds.lift_all(services.now(), up_to=callback_data.up_to, last_line=callback_data.last_line):
        await talk.show(Screen(talk.words("hold.another" if await holds.newest() else "hold.lifted")))
    else:
        await talk.show(await _as_it_stands(talk, services, lead=talk.words("hold.worse")))


async def _as_it_stands(talk: Talk, services: Services, lead: str = "") -> Screen:
    words, newest = talk.words, await holds.newest()
    if newest is None:
        return Screen(words("hold.none"), rows=[[talk.voice.press(PlaceHold(), "button.hold")]])
    if cause := await holds.is_cut_off():
        return Screen(words("hold.cut_off", hold=cause))
    waiting = await holds.preview(services.now())
    return Screen(
        lead,
        words("hold.preview", removals=waiting.removals, unpaid=waiting.unpaid),
        words("hold.who", people=waiting.first_removed) if waiting.first_removed else "",
        words("hold.unread", count=waiting.unread) if waiting.unread else "",
        rows=[[talk.voice.press(LiftHolds(up_to=newest, last_line=waiting.last_line), "button.lift_hold")]],
    )
