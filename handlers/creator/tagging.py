"""A link with a source tag, which tells the figures where its buyers came from."""

from aiogram import Router
from aiogram.filters import StateFilter
from aiogram.fsm.context import FSMContext
from aiogram.types import Message

from billing.selling import offers
from billing.selling.arrivals import LONGEST_TAG, Link, read_tag
from handlers.buttons.offers import TagLink
from handlers.listening import Prompt
from handlers.screens.offers import back_to
from handlers.screens.screen import Screen
from handlers.talk import Talk


def router() -> Router:
    router = Router()
    router.callback_query.register(ask, TagLink.filter())
    router.message.register(typed, StateFilter(Prompt.TAG))
    return router


async def ask(_: object, callback_data: TagLink, talk: Talk, state: FSMContext) -> None:
    offer = await offers.one(callback_data.code)
    await state.set_data(callback_data.model_dump())
    await state.set_state(Prompt.TAG)
    await talk.send(Screen(talk.words("tags.ask", offer=offer.name), talk.words("dialog.way_out")))


async def typed(message: Message, talk: Talk, state: FSMContext) -> None:
    if (tag := read_tag(message.text or "")) is None:
        return await talk.say("tags.unfit", most=LONGEST_TAG)
    asked, voice = TagLink.model_validate(await state.get_data()), talk.voice
    await state.clear()
    link = voice.links.bot(start=Link(asked.code, asked.promo_key, tag).payload)
    rows = [[voice.copy(link), voice.press(asked, "button.another_tag")], back_to(voice, asked.code)]
    return await talk.send(Screen(talk.words("tags.made", tag=tag, link=link), rows=rows))
