"""How an offer is paid for, as its creator chooses it."""

from billing.rules.money import DEBIT_SCHEMES
from billing.rules.state import Debits
from billing.selling.offer_views import OfferView
from billing.stars.pricing import CardMembers, can_be_in_stars, payout
from billing.views import PlanView, Ways
from handlers.buttons.offers import Edit, SetDebits
from handlers.buttons.stars import PriceInStars, SetWays
from handlers.screens.offers import back_to
from handlers.screens.screen import Row, Screen, Voice


def choice(voice: Voice, offer: OfferView) -> Screen:
    words = voice.words
    possible = [plan for plan in offer.plans if can_be_in_stars(plan.term)]
    others = [plan for plan in offer.plans if plan not in possible]
    prices = (words("ways.price", plan=p.at(p.stars), payout=payout(p.stars)) for p in possible if p.stars)
    return Screen(
        words("ways.trade", offer=offer.name),
        "\n".join(prices) or words("ways.no_price" if possible else "ways.no_plan"),
        words("ways.cards_alone", plans=others) if others else "",
        rows=[
            *(_price(voice, offer, plan) for plan in possible),
            *([voice.option(SetWays(ways=each, code=offer.code), each, chosen=each is offer.ways)] for each in Ways),
            back_to(voice, offer.code),
        ],
    )


def confirm_stars_only(voice: Voice, offer: OfferView, members: CardMembers) -> Screen:
    yes = voice.press(SetWays(ways=Ways.STARS, code=offer.code, sure=True), "button.really_stars_only")
    return Screen(
        voice.words("ways.card_members", count=members.count),
        voice.words("ways.without_email", count=members.without_email) if members.without_email else "",
        rows=[[yes], back_to(voice, offer.code, Edit.WAYS)],
    )


def debits(voice: Voice, offer: OfferView) -> Screen:
    back = back_to(voice, offer.code)
    scheme = DEBIT_SCHEMES.get(offer.currency)
    if scheme is None:
        return Screen(voice.words("debits.unavailable"), rows=[back])
    choices = [
        [voice.option(SetDebits(debits=each, code=offer.code), each, chosen=each is offer.debits)] for each in Debits
    ]
    return Screen(voice.words("debits.choose", offer=offer.name, scheme=scheme), rows=[*choices, back])


def web_page(voice: Voice, offer: OfferView, *, has_email: bool) -> Screen:
    """The address is plain text, so that the bot itself links to no card page."""
    link = voice.links.storefront(offer.code)
    if not has_email:
        return Screen(voice.words("ways.web_page.no_email"), rows=[back_to(voice, offer.code)])
    return Screen(
        voice.words("ways.web_page", offer=offer.name, link=link), rows=[[voice.copy(link)], back_to(voice, offer.code)]
    )


def _price(voice: Voice, offer: OfferView, plan: PlanView) -> Row:
    return [voice.press(PriceInStars(code=offer.code, term=plan.term.key), "button.price_in_stars", plan=plan)]
