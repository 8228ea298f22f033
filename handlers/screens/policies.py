"""A policy in plain words, with the buttons that change it."""

from datetime import timedelta

from billing.rules.money import Interval
from billing.rules.outline import outline
from billing.rules.policy import FIXED_PRESETS, Policies, Policy, PolicyKind
from billing.selling.offer_views import OfferView
from handlers.buttons.offers import AboutPolicy, Setting
from handlers.screens.screen import Screen, Voice
from locales import Words

HOUR = timedelta(hours=1)
ADJUSTABLE = {
    PolicyKind.WEAVE: (Setting.GRACE, Setting.PRICE_HOLD),
    PolicyKind.FIXED: (Setting.GRACE, Setting.RETRIES, Setting.COLLECTION_WINDOW, Setting.PRICE_HOLD),
    PolicyKind.STRIPE: (Setting.GRACE, Setting.COLLECTION_WINDOW, Setting.PRICE_HOLD),
}


def draft(voice: Voice, offer: OfferView, policies: Policies, term: Interval) -> Screen:
    def about(setting: Setting, value: object = "-") -> AboutPolicy:
        return AboutPolicy(setting=setting, code=offer.code, value=str(value))

    policy, other_term = policies.on(term), Interval.MONTH if term is Interval.YEAR else Interval.YEAR
    kinds = [voice.option(about(Setting.KIND, kind), kind, chosen=kind is policy.kind) for kind in PolicyKind]
    presets = [
        voice.option(
            about(Setting.PRESET, place), voice.words("button.preset", hours=each.grace // HOUR), chosen=each == policy
        )
        for place, each in enumerate(FIXED_PRESETS)
        if policy.kind is PolicyKind.FIXED
    ]
    settings = [voice.press(about(setting), f"button.{setting}") for setting in ADJUSTABLE[policy.kind]]
    return Screen(
        in_words(voice.words, offer, policy, term),
        voice.words("policy.unsaved") if policies != offer.policies else "",
        rows=[
            kinds,
            presets,
            settings[:2],
            settings[2:],
            [voice.press(about(Setting.TERM, other_term), f"button.term.{other_term}")],
            [voice.press(about(Setting.SAVE), "button.save"), voice.press(about(Setting.DISCARD), "button.discard")],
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
