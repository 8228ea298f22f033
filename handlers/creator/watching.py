"""/watch: what would happen to the members who were moved in, and letting it."""

from aiogram import Router
from aiogram.filters import Command

from billing.moving_in import turning_on, watching
from billing.services import Services
from handlers.buttons.watching import AskTurnOn, KeepWatching, ShowWatched, TurnOn
from handlers.permissions import OWNERS_ONLY
from handlers.screens import watching as screens
from handlers.screens.screen import Screen
from handlers.talk import Talk


def router() -> Router:
    router = Router()
    router.message.register(show, Command("watch", ignore_case=True))
    router.callback_query.register(show, ShowWatched.filter())
    router.callback_query.register(ask, AskTurnOn.filter(), flags=OWNERS_ONLY)
    router.callback_query.register(turn_on, TurnOn.filter(), flags=OWNERS_ONLY)
    router.callback_query.register(keep_watching, KeepWatching.filter(), flags=OWNERS_ONLY)
    return router


async def show(_: object, talk: Talk, services: Services, is_owner: bool) -> None:
    reports = await watching.report(services.now())
    for report in reports:
        await talk.send(screens.report(talk.voice, report, is_owner=is_owner))
    if not reports:
        await talk.say("watch.none")


async def ask(_: object, callback_data: AskTurnOn, talk: Talk, services: Services) -> None:
    preview = await turning_on.preview(callback_data.offer_id, services.now())
    await talk.show(screens.question(talk.voice, preview))


async def turn_on(_: object, callback_data: TurnOn, talk: Talk, services: Services) -> None:
    offer_id, seen = (
        callback_data.offer_id,
        turning_on.Tally(**callback_data.model_dump(exclude={"offer_id", "last_line"})),
    )
    count = await turning_on.unless_worse(offer_id, seen, callback_data.last_line, services.now())
    if count is None:
        preview = await turning_on.preview(offer_id, services.now())
        await talk.show(screens.question(talk.voice, preview, lead=talk.words("watch.worse")))
    else:
        services.work_arrived.set()
        await talk.show(Screen(talk.words("watch.turned_on", count=count)))


async def keep_watching(_: object, talk: Talk) -> None:
    await talk.show(Screen(talk.words("watch.kept")))
