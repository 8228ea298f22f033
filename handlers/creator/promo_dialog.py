"""Making a promo code: ask each question in turn, echo what the code will do to each plan, and save it."""

from aiogram import F, Router
from aiogram.filters import StateFilter
from aiogram.fsm.context import FSMContext
from aiogram.types import Message

from billing.rules.discounts import LONGEST_CODE, DiscountFault, PromoFault, read_code, read_off, reduced
from billing.rules.money import MINIMUM_MINOR, Money, PriceFault
from billing.selling import campaigns, offers
from billing.selling.offer_views import OfferView
from billing.spelling import letters
from handlers.buttons.offers import AboutOffer, Choice, Edit, InPromoDialog
from handlers.creator.desk import Desk
from handlers.creator.dialog import Dialog
from handlers.creator.promo_form import Form
from handlers.creator.promos import show
from handlers.screens import promos as screens
from handlers.screens.promos import PromoAnswer, Question
from handlers.screens.screen import Screen
from handlers.typed.counts import read_count
from handlers.typed.dates import DateFault, end_of, read_date
from handlers.typed.spans import means

MAKING = "making a promo code"
_MEANINGS = {
    PromoAnswer.FOR_EVER: ["endless"],
    PromoAnswer.NO_LIMIT: ["endless", "none"],
    PromoAnswer.NEVER: ["endless", "none"],
}


def router() -> Router:
    router = Router()
    router.callback_query.register(begin, AboutOffer.filter(F.edit == Edit.ADD_PROMO))
    router.message.register(typed, StateFilter(MAKING))
    router.callback_query.register(pressed, InPromoDialog.filter())
    return router


async def begin(_: object, callback_data: AboutOffer, state: FSMContext, desk: Desk) -> None:
    offer = await offers.one(callback_data.code)
    questions = [each for each in Question if offer.subscriptions or each is not Question.DURATION]
    await PromoDialog(desk, state, Form(offer_code=offer.code, unanswered=questions)).go_on()


async def typed(message: Message, state: FSMContext, desk: Desk) -> None:
    await (await PromoDialog.resumed(desk, state)).answer(message.text or "")


async def pressed(_: object, callback_data: InPromoDialog, state: FSMContext, desk: Desk) -> None:
    if dialog := await PromoDialog.behind_button(desk, state, callback_data.code):
        await dialog.choose(callback_data)
    else:
        await desk.talk.remark("promos.over")


class PromoDialog(Dialog[Form]):
    """Each `_take` fills in its part of the form, or gives what is wrong with the answer."""

    name = MAKING
    form_type = Form

    @property
    def key(self) -> str:
        return self.form.key

    async def answer(self, text: str) -> None:
        if objection := await self._take(text.strip()):
            return await self.talk.send(Screen(objection))
        self.form.unanswered.pop(0)
        return await self.go_on()

    async def choose(self, button: InPromoDialog) -> None:
        match button.choice, self.form.next_step():
            case Choice.TYPE, Question() as question if button.value in question.answers:
                await self.answer(button.value)
            case Choice.SAVE, campaigns.Campaign() as draft:
                campaign = await campaigns.start(draft, self.desk.services.now())
                await self.state.clear()
                await show(self.talk, campaign)
            case Choice.DISCARD, _:
                await self.discard()
            case _:
                await self.go_on()

    async def go_on(self) -> None:
        await self.remember()
        match self.form.next_step():
            case Question() as question:
                await self.talk.show(screens.ask(self.talk.voice, await self._offer(), question, self.form.key))
            case draft:
                await self.talk.show(screens.confirm(self.talk.voice, await self._offer(), draft))

    async def _take(self, text: str) -> str | None:
        match step := self.form.next_step():
            case Question.CODE:
                return await self._take_code(text)
            case Question.OFF:
                return self._take_off(text, await self._offer())
            case Question() if chosen := self._answer_named(text, step):
                self.form.for_ever |= chosen is PromoAnswer.FOR_EVER
                return None
            case Question.LIMIT:
                self.form.most_uses = read_count(text, campaigns.MOST_USES)
                return None if self.form.most_uses else self.talk.words("promos.bad_limit", most=campaigns.MOST_USES)
            case Question.EXPIRY:
                return self._take_expiry(text)
            case _:
                return self.talk.words("dialog.use_buttons")

    async def _take_code(self, text: str) -> str | None:
        if (code := read_code(text)) is None:
            return self.talk.words("promos.bad_code", most=LONGEST_CODE)
        await campaigns.require_free(self.form.offer_code, code, self.desk.services.now())
        self.form.code = code
        return None

    def _take_off(self, text: str, offer: OfferView) -> str | None:
        off = read_off(text, offer.currency)
        if isinstance(off, DiscountFault | PriceFault):
            return self.talk.words(off, example=screens.example_amount(offer), currency=offer.currency.upper())
        if unfit := [plan for plan in offer.plans if isinstance(reduced(plan.price, off), PromoFault)]:
            least = Money(MINIMUM_MINOR[offer.currency], offer.currency)
            return self.talk.words("promos.under_minimum", plans=unfit, least=least)
        self.form.off = off
        return None

    def _take_expiry(self, text: str) -> str | None:
        day = read_date(text, self.desk.services.now().date(), self.talk.words.language)
        if isinstance(day, DateFault):
            return self.talk.words(day)
        self.form.expires_at = end_of(day)
        return None

    def _answer_named(self, text: str, question: Question) -> PromoAnswer | None:
        """By a button, or by typing its label or words that mean the same."""
        for answer in question.answers:
            labelled = letters(text) in (letters(answer), letters(self.talk.words.plain(answer)))
            if labelled or any(means(text, meaning) for meaning in _MEANINGS.get(answer, ())):
                return answer
        return None

    async def _offer(self) -> OfferView:
        return await offers.one(self.form.offer_code)
