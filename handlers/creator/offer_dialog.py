"""/newoffer, and editing an offer: ask for whatever the form lacks, echo it back, and save it."""

from typing import assert_never

from aiogram import F, Router
from aiogram.filters import Command, StateFilter
from aiogram.fsm.context import FSMContext
from aiogram.types import Message

from billing.door import chats
from billing.errors import Denied
from billing.platform import accounts
from billing.rules.money import MINIMUM_MINOR, Interval, Money, PriceFault, Term
from billing.selling import offers, plans
from billing.spelling import letters
from handlers.buttons.offers import AboutOffer, Choice, Edit, InDialog, Reprice
from handlers.creator.desk import Desk
from handlers.creator.dialog import Dialog
from handlers.creator.offer_form import Form, Question
from handlers.creator.offers import show
from handlers.screens import plans as plan_screens
from handlers.screens import questions
from handlers.screens.questions import PaidOnce
from handlers.screens.screen import Screen
from handlers.typed.counts import read_days
from handlers.typed.spans import means, read_interval

FILLING = "filling in an offer"


def router() -> Router:
    router = Router()
    router.message.register(new_offer, Command("newoffer", ignore_case=True))
    router.callback_query.register(edit_offer, AboutOffer.filter(F.edit.in_({Edit.NAME, Edit.CHATS})))
    router.callback_query.register(change_price, AboutOffer.filter(F.edit == Edit.PRICE))
    router.callback_query.register(add_plan, AboutOffer.filter(F.edit == Edit.ADD_PLAN))
    router.callback_query.register(reprice, Reprice.filter())
    router.message.register(typed, StateFilter(FILLING))
    router.callback_query.register(pressed, InDialog.filter())
    return router


async def new_offer(_: object, state: FSMContext, desk: Desk) -> None:
    accounts.require(desk.services.creator)
    connected = await chats.all_of()
    if not any(chat.can_invite for chat in connected):
        return await desk.talk.say("dialog.no_chats")
    form = Form(chat_ids=[connected[0].id], chats_done=True) if len(connected) == 1 else Form()
    return await OfferDialog(desk, state, form).go_on()


async def edit_offer(_: object, callback_data: AboutOffer, state: FSMContext, desk: Desk) -> None:
    offer = await offers.one(callback_data.code)
    form = Form.to_edit(offer, name=None) if callback_data.edit is Edit.NAME else Form.to_edit(offer, chats_done=False)
    await OfferDialog(desk, state, form).go_on()


async def change_price(_: object, callback_data: AboutOffer, state: FSMContext, desk: Desk) -> None:
    offer = await offers.one(callback_data.code)
    if len(offer.plans) > 1:
        return await desk.talk.show(plan_screens.listing(desk.talk.voice, offer))
    return await OfferDialog(desk, state, Form.for_plan(offer, instead_of=offer.plans[0].id)).go_on()


async def add_plan(_: object, callback_data: AboutOffer, state: FSMContext, desk: Desk) -> None:
    offer = await offers.one(callback_data.code)
    if len(offer.plans) >= plans.MOST_ON_SALE:
        raise Denied(plans.PlanFault.TOO_MANY)
    await OfferDialog(desk, state, Form.for_plan(offer)).go_on()


async def reprice(_: object, callback_data: Reprice, state: FSMContext, desk: Desk) -> None:
    offer = await offers.one(callback_data.code)
    plan = next((plan for plan in offer.plans if plan.id == callback_data.plan_id), None)
    if plan is None:
        raise Denied(plans.PlanFault.OFF_SALE)
    await OfferDialog(desk, state, Form.for_plan(offer, plan.id, Term(plan.interval, plan.days))).go_on()


async def typed(message: Message, state: FSMContext, desk: Desk) -> None:
    await (await OfferDialog.resumed(desk, state)).answer(message.text or "")


async def pressed(_: object, callback_data: InDialog, state: FSMContext, desk: Desk) -> None:
    if dialog := await OfferDialog.behind_button(desk, state, callback_data.code):
        await dialog.choose(callback_data)
    else:
        await desk.talk.remark("dialog.over")


class OfferDialog(Dialog[Form]):
    name = FILLING
    form_type = Form

    @property
    def key(self) -> str:
        return self.form.code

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
            case Question.INTERVAL if kind := self._kind_named(text):
                self.form.is_pass = kind is PaidOnce.PASS
                self.form.term = None if self.form.is_pass else Term(kind if isinstance(kind, Interval) else None)
                await self.go_on()
            case Question.DAYS if days := read_days(text, most=plans.LONGEST_PASS_DAYS):
                self.form.term = Term(days=days)
                await self.go_on()
            case Question.DAYS:
                await self.talk.remark("dialog.how_many_days", most=plans.LONGEST_PASS_DAYS)
            case step:
                await self.talk.remark("dialog.use_text" if step is Question.NAME else "dialog.use_buttons")

    async def choose(self, button: InDialog) -> None:
        match button.choice, self.form.next_step():
            case Choice.TYPE, Question.CURRENCY | Question.INTERVAL | Question.DAYS:
                await self.answer(button.value)
            case Choice.CHAT, Question.CHATS:
                connected = await chats.all_of()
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
                offer = await offers.save(self.desk.services, draft)
                await self.state.clear()
                await show(self.talk, offer)
            case Choice.DISCARD, _:
                await self.discard()
            case _:
                await self.go_on()

    async def go_on(self) -> None:
        await self.remember()
        await self.talk.show(await self._question())

    async def _priced(self, fault: PriceFault | plans.PlanFault | None) -> None:
        if fault is None:
            return await self.go_on()
        await self.remember()
        currency = self.form.currency
        least = Money(MINIMUM_MINOR[currency], currency) if currency else None
        return await self.talk.say(fault, least=least, currencies=sorted(map(str.upper, MINIMUM_MINOR)))

    def _kind_named(self, text: str) -> Interval | PaidOnce | None:
        kinds: list[Interval | PaidOnce] = [*Interval, *PaidOnce]
        names = {letters(name): each for each in kinds for name in (each, self.talk.words.plain(each))}
        return PaidOnce.LIFETIME if means(text, "endless") else names.get(letters(text)) or read_interval(text)

    async def _question(self) -> Screen:
        voice, form = self.talk.voice, self.form
        match step := form.next_step():
            case Question.NAME | Question.AMOUNT:
                return Screen(voice.words(f"dialog.{step}"))
            case Question.CHATS:
                return questions.chats(voice, form.code, await chats.all_of(), form.chat_ids)
            case Question.CURRENCY:
                return questions.currency(voice, form.code)
            case Question.INTERVAL:
                return questions.interval(voice, form.code)
            case Question.DAYS:
                return questions.days(voice, form.code)
            case offers.Draft():
                before = await offers.one(form.code) if form.is_edit else None
                return questions.confirm(voice, step, await chats.all_of(), before)
            case _:
                assert_never(step)
