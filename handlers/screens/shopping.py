"""An offer as a buyer sees it, with its terms and who to ask about it."""

from collections.abc import Sequence
from dataclasses import replace

from billing.links import Purpose
from billing.rules.money import Money
from billing.selling.arrivals import Pitch
from billing.selling.offer_views import OfferView
from billing.selling.promos import Quote
from billing.views import PlanView, Profile
from handlers.buttons.offers import ShowTerms
from handlers.screens import stars
from handlers.screens.listing import MOST_OFFERS
from handlers.screens.screen import Row, Screen, Voice
from locales import Words

MOST_TERMS_AT_ONCE = 3


def pitch(voice: Voice, pitched: Pitch, *, lead: str = "") -> Screen:
    words, offer, about = voice.words, pitched.offer, pitched.offer.presentation
    if not offer.by_card:  # Trials and promo codes need a card.
        unusable = pitched.quotes or pitched.dead_code
        lead = "\n\n".join(filter(None, (lead, words("stars.no_codes") if unusable else "")))
        pitched = Pitch(replace(offer, plans=offer.in_stars, trial_days=0))
    prices = [_price(words, plan, pitched.quotes.get(plan.id)) for plan in offer.by_card]
    small_print = [voice.press(ShowTerms(code=offer.code), "button.terms")] if about.terms or about.support else []
    return Screen(
        lead,
        words("offer.dead_code", why=pitched.dead_code) if pitched.dead_code else "",
        words("offer.name", name=offer.name),
        words.show(about.description),
        "\n".join([*prices, *map(words.show, offer.in_stars)]),
        bonus := _bonus(words, pitched),
        words("stars.by_card_only") if bonus and offer.in_stars else "",
        words("offer.includes", chats=offer.chats),
        " ".join(_rules(words, pitched)),
        rows=[
            *(_buy(voice, offer, *each) for each in zip(offer.by_card, prices, strict=True)),
            *(stars.buy(voice, offer, plan) for plan in offer.in_stars),
            small_print,
        ],
        picture=about.picture,
    )


def reduced_plan(words: Words, plan: PlanView, price: Money, *, lasts: bool) -> str:
    return words.show(replace(plan, price=price)) if lasts else words("offer.first_payment", price=price, plan=plan)


def terms(voice: Voice, offers: Sequence[OfferView]) -> Screen:
    words, written = voice.words, [offer for offer in offers if offer.presentation.terms]
    if len(written) > MOST_TERMS_AT_ONCE:
        rows = [[voice.press(ShowTerms(code=offer.code), "button.terms_of", offer=offer.name)] for offer in written]
        return Screen(words("terms"), words("terms.choose"), rows=rows[:MOST_OFFERS])
    own = [(words("terms.of_offer", offer=offer.name), words.show(offer.presentation.terms)) for offer in written]
    return Screen(words("terms"), *(part for parts in own for part in parts), *_contacts(words, offers))


def support(voice: Voice, offers: Sequence[OfferView], owners: Sequence[Profile], *, among_others: bool) -> Screen:
    """The owners are named only where an offer has no contact of its own."""
    words, contacts = voice.words, _contacts(voice.words, offers)
    all_covered = contacts and len(contacts) == len(offers)
    return Screen(
        words("paysupport.about", offers=[offer.name for offer in offers]) if among_others else "",
        words("paysupport.contacts") if all_covered else words("paysupport", owners=owners),
        *contacts,
    )


def _price(words: Words, plan: PlanView, quote: Quote | None) -> str:
    if quote is None:
        return words.show(plan)
    return reduced_plan(words, plan, quote.due_now, lasts=quote.renews_at_price in (None, quote.due_now))


def _buy(voice: Voice, offer: OfferView, plan: PlanView, price: str) -> Row:
    checkout = f"{voice.links.page(Purpose.CHECKOUT, offer.code)}?plan={plan.id}"
    return [voice.page(checkout, "button.subscribe" if plan.interval else "button.buy", plan=price)]


def _bonus(words: Words, pitched: Pitch) -> str:
    """A code takes the place of the trial."""
    offer, has_trial = pitched.offer, pitched.offer.trial_days and pitched.offer.subscriptions
    if not pitched.quotes:
        return words("offer.trial", count=offer.trial_days) if has_trial else ""
    left_out = [plan for plan in offer.plans if plan.id not in pitched.quotes]
    sentences = (
        words("offer.code", code=next(iter(pitched.quotes.values())).code),
        words("offer.code_leaves_out", plans=left_out) if left_out else "",
        words("offer.code_or_trial") if has_trial else "",
    )
    return " ".join(filter(None, sentences))


def _rules(words: Words, pitched: Pitch) -> list[str]:
    plans, subscriptions, rules = pitched.offer.plans, pitched.offer.subscriptions, list[str]()
    if subscriptions:
        is_plain = len(pitched.offer.by_card + pitched.offer.in_stars) == 1 and not pitched.quotes
        rules += [
            words("offer.renewal", plan=plans[0]) if is_plain else words("offer.renewals"),
            words("offer.cancelling"),
            words("offer.grace", grace=min(plan.grace for plan in subscriptions)),
        ]
    if any(plan.days for plan in plans):
        rules.append(words("offer.about_pass"))
    if any(not plan.interval and not plan.days for plan in plans):
        rules.append(words("offer.about_lifetime"))
    return rules


def _contacts(words: Words, offers: Sequence[OfferView]) -> list[str]:
    return [
        words("paysupport.contact", offer=offer.name, contact=offer.presentation.support)
        for offer in offers
        if offer.presentation.support
    ]
