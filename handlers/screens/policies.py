"""A policy in plain words, with the buttons that change it."""

from datetime import timedelta

from aiogram.types import InlineKeyboardButton

from billing.rules.money import DEBIT_SCHEMES, Interval
from billing.rules.outline import outline
from billing.rules.policy import FIXED_PRESETS, Policies, Policy, PolicyKind
from billing.rules.state import Debits
from billing.selling.offer_views import OfferView
from handlers.buttons.offers import AboutPolicy, SetDebits, Setting
from handlers.screens.offers import back_to
from handlers.screens.screen import Row, Screen, Voice
from locales import Words

HOUR = timedelta(hours=1)
ADJUSTABLE = {
    PolicyKind.WEAVE: (Setting.GRACE, Setting.PRICE_HOLD),
    PolicyKind.FIXED: (Setting.GRACE, Setting.RETRIES, Setting.COLLECTION_WINDOW, Setting.PRICE_HOLD),
    PolicyKind.STRIPE: (Setting.GRACE, Setting.COLLECTION_WINDOW, Setting.PRICE_HOLD),
}


def draft(voice: Voice, offer: OfferView, policies: Policies, term: Interval) -> Screen:
    def button(setting: Setting, key: str | PolicyKind, value: object = "-", **blanks: object) -> InlineKeyboardButton:
        return voice.press(AboutPolicy(setting=setting, code=offer.code, value=str(value)), key, **blanks)

    policy, other_term = policies.on(term), Interval.MONTH if term is Interval.YEAR else Interval.YEAR
    kinds = [button(Setting.KIND, _chosen(kind is policy.kind), kind, label=kind) for kind in PolicyKind]
    presets = [
        button(
            Setting.PRESET,
            _chosen(preset == policy),
            place,
            label=voice.words("button.preset", hours=preset.grace // HOUR),
        )
        for place, preset in enumerate(FIXED_PRESETS)
        if policy.kind is PolicyKind.FIXED
    ]
    settings = [button(setting, f"button.{setting}") for setting in ADJUSTABLE[policy.kind]]
    return Screen(
        in_words(voice.words, offer, policy, term),
        voice.words("policy.unsaved") if policies != offer.policies else "",
        rows=[
            kinds,
            presets,
            settings[:2],
            settings[2:],
            [button(Setting.TERM, f"button.term.{other_term}", other_term)],
            [button(Setting.SAVE, "button.save"), button(Setting.DISCARD, "button.discard")],
        ],
    )


def interval_for(offer: OfferView, term: Interval) -> Interval:
    """Of the plans on sale that follow these settings, the one that they are shown for."""
    following = [
        plan.interval
        for plan in offer.plans
        if plan.interval and (plan.interval is Interval.YEAR) == (term is Interval.YEAR)
    ]
    return term if term in following or not following else following[0]


def in_words(words: Words, offer: OfferView, policy: Policy, term: Interval) -> str:
    interval = interval_for(offer, term)
    dated = [
        words("policy.after" if at else "policy.at_once", span=at, what=what)
        for at, what in outline(policy, interval).items()
    ]
    return "\n".join(
        [
            words(f"policy.heading.{term}", offer=offer.name, kind=policy.kind),
            words(f"policy.{policy.kind}", grace=policy.grace_on(interval)),
            *dated,
            words("policy.always", window=policy.collection_window, hold=policy.price_hold),
        ]
    )


def debits(voice: Voice, offer: OfferView) -> Screen:
    back = back_to(voice, offer.code)
    scheme = DEBIT_SCHEMES.get(offer.currency)
    if scheme is None:
        return Screen(voice.words("debits.unavailable"), rows=[back])
    choices: list[Row] = [
        [voice.press(SetDebits(debits=each, code=offer.code), _chosen(each is offer.debits), label=each)]
        for each in Debits
    ]
    return Screen(voice.words("debits.choose", offer=offer.name, scheme=scheme), rows=[*choices, back])


def _chosen(is_chosen: bool) -> str:
    return "button.chosen" if is_chosen else "button.not_chosen"
