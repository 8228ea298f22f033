"""Paying in Stars, as a buyer sees it."""

from billing.selling.offer_views import OfferView
from billing.stars.selling import Choice
from billing.views import PlanView
from handlers.buttons.offers import ShowTerms
from handlers.buttons.stars import PayInStars
from handlers.screens.screen import Row, Screen, Voice


def choice(voice: Voice, offer: OfferView) -> Screen:
    return Screen(
        voice.words("stars.which_plan", offer=offer.name), rows=[buy(voice, offer, each) for each in offer.plans]
    )


def buy(voice: Voice, offer: OfferView, plan: PlanView) -> Row:
    key = "button.subscribe" if plan.interval else "button.buy"
    return [voice.press(PayInStars(code=offer.code, term=plan.term.key), key, plan=plan)]


def bill(voice: Voice, chosen: Choice, plan: PlanView, link: str) -> Screen:
    words, offer, state = voice.words, chosen.offer, chosen.state
    lasts = plan.interval or plan.days
    terms = "stars.subscription" if plan.interval else "offer.about_pass" if plan.days else "offer.about_lifetime"
    return Screen(
        words("stars.bill", offer=offer.name, plan=plan),
        words(terms, grace=plan.grace),
        words("stars.after", paid_through=state.paid_through) if lasts and state.standing.owes_nothing else "",
        words("stars.instead") if state.renews and (plan.interval or not lasts) else "",
        words("stars.accept"),
        rows=[
            [voice.link(link, "button.pay_stars", price=plan.price)],
            [voice.press(ShowTerms(code=offer.code), "button.terms")],
        ],
    )
