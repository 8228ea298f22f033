"""/policy: try settings on a draft, see each as a timeline, and save."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from aiogram import F, Router
from aiogram.filters import Command, StateFilter
from aiogram.fsm.context import FSMContext
from aiogram.types import Message
from pydantic import BaseModel

from billing.rules.money import Interval
from billing.rules.policy import DEFAULTS, FIXED_PRESETS, Policies, Policy, PolicyKind, contradiction_in
from billing.selling import offers
from billing.selling.offer_views import OfferView
from handlers.buttons.offers import AboutOffer, AboutPolicy, Edit, Setting
from handlers.creator.desk import Desk
from handlers.creator.dialog import Dialog
from handlers.screens import offers as offer_screens
from handlers.screens import policies as screens
from handlers.screens.screen import Screen
from handlers.typed.spans import SpanFault, read_span, read_spans

CHOOSING = "choosing a policy"
_PRESETS = {str(place): preset for place, preset in enumerate(FIXED_PRESETS)}


class Draft(BaseModel):
    code: str
    policies: Policies
    term: Interval
    asked: Setting | None = None

    @property
    def policy(self) -> Policy:
        return self.policies.on(self.term)

    def use(self, policy: Policy) -> None:
        self.policies = replace(self.policies, **{"yearly" if self.term is Interval.YEAR else "monthly": policy})


def router() -> Router:
    router = Router()
    router.message.register(policy, Command("policy", ignore_case=True))
    router.callback_query.register(chose_offer, AboutOffer.filter(F.edit == Edit.POLICY))
    router.message.register(typed, StateFilter(CHOOSING))
    router.callback_query.register(pressed, AboutPolicy.filter())
    return router


async def policy(_: object, state: FSMContext, desk: Desk) -> None:
    match await offers.all_of():
        case [only]:
            await _begin(desk, state, only)
        case several:
            await desk.talk.show(offer_screens.listing(desk.talk.voice, several, skip=0, then=Edit.POLICY))


async def chose_offer(_: object, callback_data: AboutOffer, state: FSMContext, desk: Desk) -> None:
    await _begin(desk, state, await offers.one(callback_data.code))


async def typed(message: Message, state: FSMContext, desk: Desk) -> None:
    await (await PolicyDialog.resumed(desk, state)).answer(message.text or "")


async def pressed(_: object, callback_data: AboutPolicy, state: FSMContext, desk: Desk) -> None:
    if dialog := await PolicyDialog.behind_button(desk, state, callback_data.code):
        await dialog.choose(callback_data)
    else:
        await desk.talk.remark("policy.over")


async def _begin(desk: Desk, state: FSMContext, offer: OfferView) -> None:
    term = Interval.YEAR if {plan.interval for plan in offer.subscriptions} == {Interval.YEAR} else Interval.MONTH
    await PolicyDialog(desk, state, Draft(code=offer.code, policies=offer.policies, term=term)).show()


class PolicyDialog(Dialog[Draft]):
    name = CHOOSING
    form_type = Draft

    @property
    def key(self) -> str:
        return self.form.code

    async def choose(self, button: AboutPolicy) -> None:
        draft, kind = self.form, self.form.policy.kind
        match button.setting:
            case Setting.SAVE:
                return await self._save()
            case Setting.DISCARD:
                return await self.discard()
            case setting if setting in screens.ADJUSTABLE[kind]:
                draft.asked = setting
                await self.remember()
                return await self.talk.say(f"policy.ask.{setting}")
            case Setting.KIND if button.value in DEFAULTS and button.value != kind:
                default = DEFAULTS[PolicyKind(button.value)]
                draft.policies = Policies(monthly=default, yearly=default)
            case Setting.PRESET if kind is PolicyKind.FIXED and button.value in _PRESETS:
                draft.use(_PRESETS[button.value])
            case Setting.TERM:
                draft.term = Interval.YEAR if button.value == Interval.YEAR else Interval.MONTH
        return await self.show()

    async def answer(self, text: str) -> None:
        if self.form.asked is None:
            return await self.talk.say("dialog.use_buttons")
        value = self._retries(text) if self.form.asked is Setting.RETRIES else read_span(text)
        if isinstance(value, SpanFault):
            return await self.talk.say(value)
        changes: dict[str, Any] = {self.form.asked: value}
        changed = replace(self.form.policy, **changes)
        interval = screens.interval_for(await offers.one(self.form.code), self.form.term)
        # The defaults are simply capped on a weekly plan, but a time that was typed has to fit it.
        if interval is not Interval.WEEK or self.form.asked not in (Setting.GRACE, Setting.RETRIES):
            interval = self.form.term
        checked = changed if self.form.asked is Setting.GRACE else replace(changed, grace=changed.grace_on(interval))
        if found := contradiction_in(changed, self.form.term) or contradiction_in(checked, interval):
            return await self.talk.say(found, **vars(changed), window=changed.window_on(interval))
        self.form.use(changed)
        return await self.show()

    async def show(self) -> None:
        self.form.asked = None
        await self.remember()
        offer = await offers.one(self.form.code)
        await self.talk.show(screens.draft(self.talk.voice, offer, self.form.policies, self.form.term))

    async def _save(self) -> None:
        offer = await offers.set_policies(self.form.code, self.form.policies)
        await self.state.clear()
        timeline = screens.in_words(self.talk.words, offer, self.form.policy, self.form.term)
        await self.talk.show(
            Screen(timeline, self.talk.words("policy.saved"), rows=[offer_screens.back_to(self.talk.voice, offer.code)])
        )

    def _retries(self, text: str) -> tuple[timedelta, ...] | SpanFault:
        times = read_spans(text)
        return times if isinstance(times, SpanFault) else tuple(times)
