"""/newoffer, and editing an offer: ask for whatever the form lacks, echo it back, and save it."""

from dataclasses import dataclass
from typing import assert_never

from aiogram import F, Router
from aiogram.filters import Command, StateFilter
from aiogram.fsm.context import FSMContext
from aiogram.types import Message

from billing import offers
from billing.door import chats
from billing.rules.money import MINIMUM_MINOR, Interval, Money, PriceFault
from billing.services import Services
from handlers.buttons import AboutOffer, Choice, Edit, InDialog
from handlers.creator.offer_form import Form, Question
from handlers.creator.offers import show
from handlers.screens import questions
from handlers.screens.screen import Screen
from handlers.talk import Talk

FILLING = "filling in an offer"


def router() -> Router:
    router = Router()
    router.message.register(new_offer, Command("newoffer", ignore_case=True))
    router.callback_query.register(edit_offer, AboutOffer.filter(F.edit.in_({Edit.NAME, Edit.PRICE, Edit.CHATS})))
    router.message.register(typed, StateFilter(FILLING), ~F.text.startswith("/"))
    router.callback_query.register(pressed, InDialog.filter())
    return router


async def new_offer(_: object, talk: Talk, state: FSMContext, creator_id: int) -> None:
    connected = await chats.all_of(creator_id)
    if not any(chat.can_invite for chat in connected):
        return await talk.say("dialog.no_chats")
    form = Form(chat_ids=[connected[0].id], chats_done=True) if len(connected) == 1 else Form()
    return await Dialog(talk, state, creator_id, form).go_on()


async def edit_offer(_: object, callback_data: AboutOffer, talk: Talk, state: FSMContext, creator_id: int) -> None:
    form = Form.to_edit(await offers.one(creator_id, callback_data.code), callback_data.edit)
    await Dialog(talk, state, creator_id, form).go_on()


async def typed(message: Message, talk: Talk, state: FSMContext, creator_id: int) -> None:
    await Dialog(talk, state, creator_id, Form.model_validate(await state.get_data())).answer(message.text or "")


async def pressed(
    _: object, callback_data: InDialog, talk: Talk, state: FSMContext, services: Services, creator_id: int
) -> None:
    data = await state.get_data()
    if await state.get_state() != FILLING or data["code"] != callback_data.code:
        return await talk.remark("dialog.over")
    return await Dialog(talk, state, creator_id, Form.model_validate(data)).choose(callback_data, services)


@dataclass(frozen=True)
class Dialog:
    talk: Talk
    state: FSMContext
    creator_id: int
    form: Form

    async def answer(self, text: str) -> None:
        text = " ".join(text.split())
        match self.form.next_step():
            case Question.NAME if len(text) > offers.LONGEST_NAME:
                await self.talk.remark("dialog.name_too_long", length=len(text), most=offers.LONGEST_NAME)
            case Question.NAME if text:
                self.form.name = text
                await self.go_on()
            case Question.AMOUNT:
                await self._priced(self.form.take_amount(text))
            case Question.CURRENCY:
                await self._priced(self.form.take_currency(text))
            case Question.INTERVAL if interval := self._interval_named(text):
                self.form.interval = interval
                await self.go_on()
            case step:
                await self.talk.remark("dialog.use_text" if step is Question.NAME else "dialog.use_buttons")

    async def choose(self, button: InDialog, services: Services) -> None:
        match button.choice, self.form.next_step():
            case Choice.TYPE, Question.CURRENCY | Question.INTERVAL:
                await self.answer(button.value)
            case Choice.CHAT, Question.CHATS:
                connected = await chats.all_of(self.creator_id)
                self.form.chat_ids = [
                    chat.id for chat in connected if (chat.id in self.form.chat_ids) != (str(chat.id) == button.value)
                ]
                await self.go_on()
            case Choice.CHATS_DONE, Question.CHATS if not 0 < len(self.form.chat_ids) <= offers.MOST_CHATS:
                await self.talk.remark("dialog.how_many_chats", most=offers.MOST_CHATS)
            case Choice.CHATS_DONE, Question.CHATS:
                self.form.chats_done = True
                await self.go_on()
            case Choice.SAVE, offers.Draft() as draft:
                offer = await offers.save(services, self.creator_id, draft)
                await self.state.clear()
                await show(self.talk, self.creator_id, offer)
            case Choice.DISCARD, _:
                await self.state.clear()
                await self.talk.show(Screen(self.talk.words("cancel.done")))
            case _:
                await self.go_on()

    async def go_on(self) -> None:
        await self._remember()
        await self.talk.show(await self._question())

    async def _priced(self, fault: PriceFault | None) -> None:
        if fault is None:
            return await self.go_on()
        await self._remember()
        currency = self.form.currency
        least = Money(MINIMUM_MINOR[currency], currency) if currency else None
        return await self.talk.say(fault, least=least, currencies=sorted(map(str.upper, MINIMUM_MINOR)))

    def _interval_named(self, text: str) -> Interval | None:
        return next((each for each in Interval if text.lower() in (each, self.talk.words.plain(each).lower())), None)

    async def _remember(self) -> None:
        await self.state.set_data(self.form.model_dump(mode="json"))
        await self.state.set_state(FILLING)

    async def _question(self) -> Screen:
        voice, form = self.talk.voice, self.form
        match step := form.next_step():
            case Question.NAME | Question.AMOUNT:
                return Screen(voice.words(f"dialog.{step}"))
            case Question.CHATS:
                return questions.chats(voice, form.code, await chats.all_of(self.creator_id), form.chat_ids)
            case Question.CURRENCY:
                return questions.currency(voice, form.code)
            case Question.INTERVAL:
                return questions.interval(voice, form.code)
            case offers.Draft():
                return questions.confirm(voice, step, await chats.all_of(self.creator_id), is_edit=form.is_edit)
            case _:
                assert_never(step)
