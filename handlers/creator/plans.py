"""An offer's plans and its free trial. A new price is asked for in the offer's dialog."""

from aiogram import F, Router
from aiogram.filters import StateFilter
from aiogram.fsm.context import FSMContext
from aiogram.types import Message

from billing.selling import offers
from handlers.buttons.offers import AboutOffer, Edit, SetTrial, Withdraw
from handlers.listening import Prompt
from handlers.screens import plans as screens
from handlers.talk import Talk
from handlers.typed.counts import read_days
from handlers.typed.spans import means


def router() -> Router:
    router = Router()
    router.callback_query.register(list_plans, AboutOffer.filter(F.edit == Edit.PLANS))
    router.callback_query.register(withdraw, Withdraw.filter())
    router.callback_query.register(trial, AboutOffer.filter(F.edit == Edit.TRIAL))
    router.callback_query.register(chose_trial, SetTrial.filter())
    router.callback_query.register(ask_for_trial, AboutOffer.filter(F.edit == Edit.TYPE_TRIAL))
    router.message.register(typed_trial, StateFilter(Prompt.TRIAL))
    return router


async def list_plans(_: object, callback_data: AboutOffer, talk: Talk) -> None:
    await talk.show(screens.listing(talk.voice, await offers.one(callback_data.code)))


async def withdraw(_: object, callback_data: Withdraw, talk: Talk) -> None:
    offer = await offers.withdraw_plan(callback_data.code, callback_data.plan_id)
    await talk.show(screens.listing(talk.voice, offer))


async def trial(_: object, callback_data: AboutOffer, talk: Talk) -> None:
    await talk.show(screens.trial(talk.voice, await offers.one(callback_data.code)))


async def chose_trial(_: object, callback_data: SetTrial, talk: Talk) -> None:
    offer = await offers.set_trial(callback_data.code, callback_data.days)
    await talk.show(screens.trial(talk.voice, offer))


async def ask_for_trial(_: object, callback_data: AboutOffer, talk: Talk, state: FSMContext) -> None:
    await state.set_data({"code": callback_data.code})
    await state.set_state(Prompt.TRIAL)
    await talk.say("dialog.how_many_days", most=offers.LONGEST_TRIAL_DAYS)


async def typed_trial(message: Message, talk: Talk, state: FSMContext) -> None:
    text = (message.text or "").strip()
    days = 0 if text == "0" or means(text, "none") else read_days(text, most=offers.LONGEST_TRIAL_DAYS)
    if days is None:
        return await talk.say("dialog.how_many_days", most=offers.LONGEST_TRIAL_DAYS)
    offer = await offers.set_trial((await state.get_data())["code"], days)
    await state.clear()
    return await talk.send(screens.trial(talk.voice, offer))
