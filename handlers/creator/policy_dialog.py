"""/policy: try settings on a draft, see each as a timeline, and save."""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from aiogram import F, Router
from aiogram.filters import Command, StateFilter
from aiogram.fsm.context import FSMContext
from aiogram.types import Message
from pydantic import BaseModel

from billing import offers
from billing.rules.money import Interval
from billing.rules.policy import DEFAULTS, FIXED_PRESETS, Policies, Policy, PolicyKind, contradiction_in
from billing.views import OfferView
from handlers.buttons import AboutOffer, AboutPolicy, Edit, Setting
from handlers.creator.spans import SpanFault, read_span, read_spans
from handlers.screens import offers as offer_screens
from handlers.screens import policies as screens
from handlers.screens.screen import Screen
from handlers.talk import Talk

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
    router.message.register(typed, StateFilter(CHOOSING), ~F.text.startswith("/"))
    router.callback_query.register(pressed, AboutPolicy.filter())
    return router


async def policy(_: object, talk: Talk, state: FSMContext, creator_id: int) -> None:
    match await offers.all_of(creator_id):
        case [only]:
            await _begin(talk, state, creator_id, only)
        case several:
            await talk.show(offer_screens.listing(talk.voice, several, skip=0, then=Edit.POLICY))


async def chose_offer(_: object, callback_data: AboutOffer, talk: Talk, state: FSMContext, creator_id: int) -> None:
    await _begin(talk, state, creator_id, await offers.one(creator_id, callback_data.code))


async def typed(message: Message, talk: Talk, state: FSMContext, creator_id: int) -> None:
    await Dialog(talk, state, creator_id, Draft.model_validate(await state.get_data())).answer(message.text or "")


async def pressed(_: object, callback_data: AboutPolicy, talk: Talk, state: FSMContext, creator_id: int) -> None:
    data = await state.get_data()
    if await state.get_state() != CHOOSING or data["code"] != callback_data.code:
        return await talk.remark("policy.over")
    return await Dialog(talk, state, creator_id, Draft.model_validate(data)).choose(callback_data)


async def _begin(talk: Talk, state: FSMContext, creator_id: int, offer: OfferView) -> None:
    term = Interval.YEAR if offer.plan.interval is Interval.YEAR else Interval.MONTH
    await Dialog(talk, state, creator_id, Draft(code=offer.code, policies=offer.policies, term=term)).show()


@dataclass(frozen=True)
class Dialog:
    talk: Talk
    state: FSMContext
    creator_id: int
    draft: Draft

    async def choose(self, button: AboutPolicy) -> None:
        draft, kind = self.draft, self.draft.policy.kind
        match button.setting:
            case Setting.SAVE:
                return await self._save()
            case Setting.DISCARD:
                await self.state.clear()
                return await self.talk.show(Screen(self.talk.words("cancel.done")))
            case setting if setting in screens.ADJUSTABLE[kind]:
                draft.asked = setting
                await self._remember()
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
        if self.draft.asked is None:
            return await self.talk.say("dialog.use_buttons")
        value = self._retries(text) if self.draft.asked is Setting.RETRIES else read_span(text)
        if isinstance(value, SpanFault):
            return await self.talk.say(value)
        changes: dict[str, Any] = {self.draft.asked: value}
        changed = replace(self.draft.policy, **changes)
        interval = screens.interval_for(await offers.one(self.creator_id, self.draft.code), self.draft.term)
        # The defaults are simply capped on a weekly plan, but a time that was typed has to fit it.
        if interval is not Interval.WEEK or self.draft.asked not in (Setting.GRACE, Setting.RETRIES):
            interval = self.draft.term
        checked = changed if self.draft.asked is Setting.GRACE else replace(changed, grace=changed.grace_on(interval))
        if found := contradiction_in(changed, self.draft.term) or contradiction_in(checked, interval):
            return await self.talk.say(found, **vars(changed), window=changed.window_on(interval))
        self.draft.use(changed)
        return await self.show()

    async def show(self) -> None:
        self.draft.asked = None
        await self._remember()
        offer = await offers.one(self.creator_id, self.draft.code)
        await self.talk.show(screens.draft(self.talk.voice, offer, self.draft.policies, self.draft.term))

    async def _save(self) -> None:
        offer = await offers.set_policies(self.creator_id, self.draft.code, self.draft.policies)
        await self.state.clear()
        timeline = screens.in_words(self.talk.words, offer, self.draft.policy, self.draft.term)
        await self.talk.show(Screen(timeline, self.talk.words("policy.saved")))

    def _retries(self, text: str) -> tuple[timedelta, ...] | SpanFault:
        times = [] if text.strip().lower() == self.talk.words.plain("policy.no_retries") else read_spans(text)
        return times if isinstance(times, SpanFault) else tuple(times)

    async def _remember(self) -> None:
        await self.state.set_data(self.draft.model_dump(mode="json"))
        await self.state.set_state(CHOOSING)
