"""/strangers, and the buttons under a stranger's alert.

Each question is a message of its own, since the alert's is rewritten whenever the alert changes.
"""

from datetime import date, timedelta

from aiogram import F, Router
from aiogram.filters import Command, StateFilter
from aiogram.fsm.context import FSMContext

from billing.door import census, strangers
from billing.door.strangers import StrangerFault
from billing.errors import Denied
from billing.services import Services
from handlers.buttons.strangers import AskStranger, LeaveStranger, RemoveStranger
from handlers.screens import strangers as screens
from handlers.screens.screen import Screen
from handlers.talk import Talk
from handlers.typed.dates import DateFault, end_of, read_date

DATING = "setting a stranger's date"


def router() -> Router:
    router = Router()
    router.message.register(show, Command("strangers", ignore_case=True))
    router.message.register(typed_day, StateFilter(DATING), F.text.as_("text"))
    router.callback_query.register(chose_days, AskStranger.filter(F.code & F.days))
    router.callback_query.register(ask, AskStranger.filter())
    router.callback_query.register(remove, RemoveStranger.filter(F.sure))
    router.callback_query.register(confirm_removal, RemoveStranger.filter())
    router.callback_query.register(leave_open, LeaveStranger.filter())
    return router


async def show(_: object, talk: Talk, services: Services) -> None:
    await talk.send(screens.counts(talk.voice, await census.of_all_chats(services)))


async def ask(_: object, callback_data: AskStranger, talk: Talk, state: FSMContext) -> None:
    stranger = await strangers.one(callback_data.alert_id)
    match [offer for offer in stranger.on_sale if callback_data.code in (None, offer.code)]:
        case []:
            raise Denied(StrangerFault.NOTHING_ON_SALE)
        case [offer]:
            await state.set_state(DATING)
            await state.set_data({"alert_id": stranger.alert_id, "code": offer.code})
            await (talk.show if callback_data.code else talk.send)(screens.by_when(talk.voice, stranger, offer))
        case _:
            await talk.send(screens.which_offer(talk.voice, stranger))


async def chose_days(_: object, callback_data: AskStranger, talk: Talk, services: Services, state: FSMContext) -> None:
    day = services.now().date() + timedelta(callback_data.days or 0)
    await _stop_listening(state)
    await _ask_by(day, callback_data, talk, services)


async def typed_day(_: object, text: str, talk: Talk, services: Services, state: FSMContext) -> None:
    """A day that is refused leaves the question open."""
    day = read_date(text, services.now().date(), talk.words.language)
    if isinstance(day, DateFault):
        raise Denied(day)
    try:
        await _ask_by(day, AskStranger(**await state.get_data()), talk, services)
    except Denied as denied:
        if denied.why not in (StrangerFault.TOO_SOON, StrangerFault.TOO_LATE):
            await state.clear()
        raise
    await state.clear()


async def confirm_removal(_: object, callback_data: RemoveStranger, talk: Talk) -> None:
    await talk.send(screens.confirm_removal(talk.voice, await strangers.one(callback_data.alert_id)))


async def remove(_: object, callback_data: RemoveStranger, talk: Talk, services: Services) -> None:
    outcome = await strangers.remove(services, callback_data.alert_id, by=talk.user_id)
    await talk.show(screens.removed(talk.voice, outcome))


async def leave_open(_: object, talk: Talk, state: FSMContext) -> None:
    await _stop_listening(state)
    await talk.show(Screen(talk.words("stranger.undecided")))


async def _ask_by(day: date, chosen: AskStranger, talk: Talk, services: Services) -> None:
    outcome = await strangers.ask_to_subscribe(
        services, chosen.alert_id, chosen.code or "", end_of(day), by=talk.user_id
    )
    await talk.show(screens.asked(talk.voice, outcome, day))


async def _stop_listening(state: FSMContext) -> None:
    if await state.get_state() == DATING:
        await state.clear()
