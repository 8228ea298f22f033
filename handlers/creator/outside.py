"""/outside: recording a payment that the creator took directly."""

import re
from datetime import date

from aiogram import F, Router
from aiogram.filters import Command, StateFilter
from aiogram.fsm.context import FSMContext
from aiogram.types import Message
from pydantic import BaseModel, Field

from billing.errors import Denied
from billing.memberships import managing
from billing.roster import directory, finding
from billing.rules.money import Money
from billing.selling import offers
from billing.views import MembershipView, Profile
from handlers.buttons.members import AboutMember, InOutside, OutsideOffer, Step, Topic, new_key
from handlers.creator.desk import Desk
from handlers.creator.dialog import Dialog
from handlers.screens import outside as screens
from handlers.screens.confirmation import Confirmation
from handlers.screens.screen import Screen
from handlers.talk import Talk
from handlers.typed.amounts import AmountFault, read_amount
from handlers.typed.dates import DateFault, end_of, read_date
from handlers.typed.naming import NamingFault, named_by

RECORDING = "recording an outside payment"


class Form(BaseModel):
    code: str
    key: str = Field(default_factory=new_key)
    person: Profile | None = None
    until: date | None = None
    amount: Money | None = None
    amount_done: bool = False


def router() -> Router:
    router = Router()
    router.message.register(begin, Command("outside", ignore_case=True))
    router.callback_query.register(chose_offer, OutsideOffer.filter())
    router.callback_query.register(from_card, AboutMember.filter(F.topic == Topic.OUTSIDE))
    router.message.register(typed, StateFilter(RECORDING))
    router.callback_query.register(pressed, InOutside.filter())
    return router


async def begin(_: object, talk: Talk, state: FSMContext, desk: Desk) -> None:
    match await offers.all_of():
        case []:
            await talk.say("outside.no_offers")
        case [only]:
            await OutsideDialog(desk, state, Form(code=only.code)).go_on()
        case several:
            await talk.send(screens.which_offer(talk.voice, several))


async def chose_offer(_: object, callback_data: OutsideOffer, state: FSMContext, desk: Desk) -> None:
    await OutsideDialog(desk, state, Form(code=callback_data.code)).go_on()


async def from_card(_: object, callback_data: AboutMember, state: FSMContext, desk: Desk) -> None:
    membership = (await desk.card(callback_data.id)).membership
    await OutsideDialog(desk, state, Form(code=membership.offer_code)).take_person(membership.member)


async def typed(message: Message, state: FSMContext, desk: Desk) -> None:
    await (await OutsideDialog.resumed(desk, state)).answer(message)


async def pressed(_: object, callback_data: InOutside, state: FSMContext, desk: Desk) -> None:
    if dialog := await OutsideDialog.behind_button(desk, state, callback_data.key):
        await dialog.choose(callback_data)
    elif await directory.was_carried_out(callback_data.key):
        await desk.talk.remark("outside.recorded")
    else:
        await desk.talk.remark("outside.over")


class OutsideDialog(Dialog[Form]):
    """An answer that is refused leaves its question open."""

    name = RECORDING
    form_type = Form

    @property
    def key(self) -> str:
        return self.form.key

    async def answer(self, message: Message) -> None:
        if self.form.person is None:
            await self._look_for(message)
        elif self.form.until is None:
            await self._take_date(self.form.person, message.text or "")
        elif not self.form.amount_done:
            await self._take_amount(message.text or "")
        else:
            await self.talk.say("dialog.use_buttons")

    async def choose(self, button: InOutside) -> None:
        form = self.form
        match button.step:
            case Step.PERSON if form.person is None and button.telegram_id > 0:
                await self.take_person(_known_only_by(button.telegram_id))
            case Step.NO_AMOUNT if form.until:
                form.amount, form.amount_done = None, True
                await self.go_on()
            case Step.RECORD if form.person and form.until and form.amount_done:
                await self._record(form.person, form.until, button.mark)
            case Step.DISCARD:
                await self.discard()
            case _:
                await self.go_on()

    async def take_person(self, named: Profile) -> None:
        person = (await finding.contact(self.desk.services, named)).profile
        if (held := await self._held_by(person)) and (obstacle := screens.obstacle(self.talk.voice, held)):
            return await self.talk.send(obstacle)
        self.form.person = person
        return await self.go_on()

    async def go_on(self) -> None:
        question = await self._question()
        await self.remember()
        await self.talk.show(question)

    async def _look_for(self, message: Message) -> None:
        who, talk = named_by(message), self.talk
        if isinstance(who, NamingFault):
            raise Denied(who)
        if who.profile:
            return await self.take_person(who.profile)
        if re.fullmatch(finding.TELEGRAM_ID, who.text):
            return await self.take_person(_known_only_by(int(who.text)))
        if who.hidden:
            await talk.say("members.hidden", name=who.text)
        matches = await finding.acquaintances(who.text, screens.MOST_MATCHES + 1)
        return await talk.send(screens.which_person(talk.voice, self.form.key, who.text, matches))

    async def _take_date(self, person: Profile, text: str) -> None:
        talk, held = self.talk, await self._held_by(person)
        paid_through = held.state.paid_through if held else None
        since = paid_through.date() if paid_through else None
        until = read_date(text, self.desk.services.now().date(), talk.words.language, since=since)
        if isinstance(until, DateFault):
            raise Denied(until)
        if paid_through and paid_through >= end_of(until):
            return await talk.say("outside.paid_that_far", until=paid_through)
        self.form.until = until
        return await self.go_on()

    async def _take_amount(self, text: str) -> None:
        offer = await offers.one(self.form.code)
        amount = read_amount(text, offer.currency)
        if isinstance(amount, AmountFault):
            raise Denied(amount)
        self.form.amount, self.form.amount_done = amount if amount.amount_minor else None, True
        await self.go_on()

    async def _record(self, person: Profile, until: date, mark: str) -> None:
        desk = self.desk
        await desk.require_unchanged(await self._confirmation(person, until), mark)
        contact = await finding.contact(desk.services, person)
        membership_id = await directory.enrol(self.form.code, person)
        order = desk.order(membership_id, self.form.key)
        await managing.record_outside(desk.services, order, end_of(until), self.form.amount)
        await self.state.clear()
        await desk.talk.show(await desk.screen(membership_id, screens.recorded(desk.talk.voice, contact)))

    async def _question(self) -> Screen:
        voice, form = self.talk.voice, self.form
        offer = await offers.one(form.code)
        if form.person is None:
            return screens.who(voice, form.key, offer)
        if form.until is None:
            return screens.until_when(voice, form.key, offer, form.person, await self._held_by(form.person))
        if not form.amount_done:
            return screens.how_much(voice, form.key, offer)
        return await self._confirmation(form.person, form.until)

    async def _confirmation(self, person: Profile, until: date) -> Confirmation:
        offer, held = await offers.one(self.form.code), await self._held_by(person)
        contact = await finding.contact(self.desk.services, person)
        return screens.confirm(self.talk.voice, self.key, offer, contact, held, until, self.form.amount)

    async def _held_by(self, person: Profile) -> MembershipView | None:
        return await directory.membership_of(self.form.code, person.telegram_id)


def _known_only_by(telegram_id: int) -> Profile:
    return Profile(telegram_id, str(telegram_id), None, "")
