"""Promo codes, for their creator: the list, one code, and the questions that make one."""

from collections.abc import Sequence
from enum import StrEnum, auto

from billing.rules.discounts import Discount, PromoFault, reduced
from billing.rules.money import MINIMUM_MINOR, Money
from billing.selling.arrivals import Link
from billing.selling.campaigns import Campaign
from billing.selling.offer_views import OfferView
from billing.views import PlanView
from handlers.buttons.offers import AboutOffer, Choice, Edit, EndPromo, InPromoDialog, ListPromos, ShowPromo, TagLink
from handlers.screens.listing import pager
from handlers.screens.offers import PAGE, back_to
from handlers.screens.questions import save_or_discard
from handlers.screens.screen import Screen, Voice
from handlers.screens.shopping import reduced_plan
from locales import Words


class PromoAnswer(StrEnum):
    ONCE = auto()
    FOR_EVER = auto()
    NO_LIMIT = auto()
    NEVER = auto()


class Question(StrEnum):
    CODE = auto()
    OFF = auto()
    DURATION = auto()
    LIMIT = auto()
    EXPIRY = auto()

    @property
    def answers(self) -> list[PromoAnswer]:
        """Those that have a button."""
        return {
            Question.DURATION: [PromoAnswer.ONCE, PromoAnswer.FOR_EVER],
            Question.LIMIT: [PromoAnswer.NO_LIMIT],
            Question.EXPIRY: [PromoAnswer.NEVER],
        }.get(self, [])


def listing(voice: Voice, offer: OfferView, found: Sequence[Campaign], skip: int) -> Screen:
    """More than a page of them means that there is a next page."""
    rows = [
        [
            voice.press(
                ShowPromo(key=each.key),
                "button.dead_promo" if each.over else "button.promo",
                code=each.code,
                off=_off(voice.words, each.discount),
                count=each.uses,
            )
        ]
        for each in found[:PAGE]
    ]
    new = [voice.press(AboutOffer(edit=Edit.ADD_PROMO, code=offer.code), "button.add_promo")]
    pages = pager(voice, lambda at: ListPromos(code=offer.code, skip=at), skip, PAGE, skip + len(found))
    return Screen(
        voice.words("promos.list" if found else "promos.none", offer=offer.name),
        rows=[*rows, new, pages if skip else back_to(voice, offer.code) + pages],
    )


def card(voice: Voice, offer: OfferView, campaign: Campaign) -> Screen:
    words, back = voice.words, back_to(voice, offer.code, Edit.PROMOS)
    facts = *_terms(words, offer, campaign), words("promos.uses", count=campaign.uses)
    if campaign.over:
        return Screen(*facts, words(f"promos.{campaign.over}"), rows=[back])
    link = voice.links.bot(start=Link(offer.code, campaign.key).payload)
    tag = voice.press(TagLink(code=offer.code, promo_key=campaign.key), "button.tag_link")
    end = voice.press(EndPromo(key=campaign.key), "button.end_promo")
    return Screen(*facts, words("promos.share", link=link), rows=[[voice.copy(link), tag], [end], back])


def ask(voice: Voice, offer: OfferView, question: Question, key: str) -> Screen:
    row = [voice.press(InPromoDialog(choice=Choice.TYPE, code=key, value=each), each) for each in question.answers]
    return Screen(voice.words(f"promos.ask.{question}", example=example_amount(offer)), rows=[row])


def confirm(voice: Voice, offer: OfferView, draft: Campaign) -> Screen:
    return Screen(
        *_terms(voice.words, offer, draft),
        voice.words("promos.replaces_trial") if offer.trial_days and offer.subscriptions else "",
        voice.words("promos.confirm"),
        rows=[save_or_discard(voice, InPromoDialog, draft.key)],
    )


def example_amount(offer: OfferView) -> Money:
    return Money(10 * MINIMUM_MINOR[offer.currency], offer.currency)


def _terms(words: Words, offer: OfferView, campaign: Campaign) -> tuple[str, ...]:
    discount, most, expires_at = campaign.discount, campaign.most_uses, campaign.expires_at
    heading = "promos.for_ever" if discount.for_ever else "promos.once"
    limit = words("promos.limit", count=most) if most else words("promos.no_limit")
    expiry = words("promos.expiry", until=expires_at) if expires_at else words("promos.no_expiry")
    return (
        words(heading, code=campaign.code, off=_off(words, discount), offer=offer.name),
        "\n".join(_effect(words, plan, discount) for plan in offer.plans),
        f"{limit}\n{expiry}",
    )


def _effect(words: Words, plan: PlanView, discount: Discount) -> str:
    price = reduced(plan.price, discount.off)
    if isinstance(price, PromoFault):
        return words("promos.no_effect", plan=plan)
    lasts = discount.for_ever or plan.interval is None
    return words("promos.effect", plan=plan, reduced=reduced_plan(words, plan, price, lasts=lasts))


def _off(words: Words, discount: Discount) -> str:
    return words.show(discount.off) if isinstance(discount.off, Money) else words("percentage", number=discount.off)
