"""An offer's ways to pay: cards, Stars or both, its prices in Stars, bank debits, and its page on the web."""

import re

from aiogram import F, Router
from aiogram.filters import StateFilter
from aiogram.fsm.context import FSMContext
from aiogram.types import Message

from billing.selling import offers
from billing.services import Services
from billing.stars import pricing
from billing.views import Ways
from handlers.buttons.offers import AboutOffer, Edit, SetDebits
from handlers.buttons.stars import PriceInStars, SetWays
from handlers.listening import Prompt
from handlers.screens import ways as screens
from handlers.talk import Talk
from handlers.typed.counts import read_count
from handlers.typed.spans import means

_UNIT = re.compile(r"[⭐🌟★\ufe0f]|xtr|stars?|estrellas?|зв[её]зд[аы]?", re.IGNORECASE)


def router() -> Router:
    router = Router()
    router.callback_query.register(show, AboutOffer.filter(F.edit == Edit.WAYS))
    router.callback_query.register(debits, AboutOffer.filter(F.edit == Edit.DEBITS))
    router.callback_query.register(set_debits, SetDebits.filter())
    router.callback_query.register(web_page, AboutOffer.filter(F.edit == Edit.WEB_PAGE))
    router.callback_query.register(chose, SetWays.filter())
    router.callback_query.register(ask_for_price, PriceInStars.filter())
    router.message.register(typed_price, StateFilter(Prompt.STARS))
    return router


async def show(_: object, callback_data: AboutOffer, talk: Talk) -> None:
    await talk.show(screens.choice(talk.voice, await offers.one(callback_data.code)))


async def debits(_: object, callback_data: AboutOffer, talk: Talk) -> None:
    await talk.show(screens.debits(talk.voice, await offers.one(callback_data.code)))


async def set_debits(_: object, callback_data: SetDebits, talk: Talk) -> None:
    offer = await offers.set_debits(callback_data.code, callback_data.debits)
    await talk.show(screens.debits(talk.voice, offer))


async def web_page(_: object, callback_data: AboutOffer, talk: Talk, services: Services) -> None:
    offer = await offers.one(callback_data.code)
    await talk.show(screens.web_page(talk.voice, offer, has_email=services.mailer is not None))


async def chose(_: object, callback_data: SetWays, talk: Talk, services: Services) -> None:
    offer, members = await offers.one(callback_data.code), await pricing.card_members(callback_data.code)
    takes_cards_away = callback_data.ways is Ways.STARS and offer.ways.takes_cards and members.count
    if takes_cards_away and services.mailer and not callback_data.sure:
        return await talk.show(screens.confirm_stars_only(talk.voice, offer, members))
    return await talk.show(screens.choice(talk.voice, await pricing.set_ways(services, offer.code, callback_data.ways)))


async def ask_for_price(_: object, callback_data: PriceInStars, talk: Talk, state: FSMContext) -> None:
    await offers.one(callback_data.code)
    await state.set_data(callback_data.model_dump())
    await state.set_state(Prompt.STARS)
    await talk.say("ways.how_many", most=pricing.MOST_STARS)


async def typed_price(message: Message, talk: Talk, state: FSMContext) -> None:
    text = _UNIT.sub("", message.text or "").strip()
    stars = read_count(text, pricing.MOST_STARS)
    if stars is None and not (text == "0" or means(text, "none")):
        return await talk.say("ways.unreadable", most=pricing.MOST_STARS)
    asked = PriceInStars.model_validate(await state.get_data())
    offer = await pricing.set_price(asked.code, asked.term, stars)
    await state.clear()
    return await talk.send(screens.choice(talk.voice, offer))
