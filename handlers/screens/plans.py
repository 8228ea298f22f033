"""An offer's plans and its free trial, for its creator."""

from aiogram.types import InlineKeyboardButton

from billing.selling.offer_views import OfferView
from handlers.buttons.offers import AboutOffer, Edit, Reprice, SetTrial, Withdraw
from handlers.screens.offers import back_to
from handlers.screens.screen import Screen, Voice

COMMON_TRIAL_DAYS = 3, 7, 14, 30


def listing(voice: Voice, offer: OfferView) -> Screen:
    rows = [
        [
            voice.press(Reprice(code=offer.code, plan_id=plan.id), "button.reprice", plan=plan),
            voice.press(Withdraw(code=offer.code, plan_id=plan.id), "button.withdraw"),
        ]
        for plan in offer.plans
    ]
    add = voice.press(AboutOffer(edit=Edit.ADD_PLAN, code=offer.code), "button.add_plan")
    return Screen(
        voice.words("plans.list", offer=offer.name, plans=offer.plans),
        rows=[*rows, [add], back_to(voice, offer.code)],
    )


def trial(voice: Voice, offer: OfferView) -> Screen:
    def choice(days: int) -> InlineKeyboardButton:
        label = words("button.days", count=days) if days else words("button.no_trial")
        return voice.option(SetTrial(days=days, code=offer.code), label, chosen=days == offer.trial_days)

    words = voice.words
    other = voice.press(AboutOffer(edit=Edit.TYPE_TRIAL, code=offer.code), "button.other_length")
    return Screen(
        words("plans.trial", offer=offer.name, count=offer.trial_days)
        if offer.trial_days
        else words("plans.no_trial", offer=offer.name),
        words("plans.about_trials"),
        "" if offer.subscriptions else words("plans.nothing_to_try"),
        rows=[[choice(days) for days in COMMON_TRIAL_DAYS], [choice(0), other], back_to(voice, offer.code)],
    )
