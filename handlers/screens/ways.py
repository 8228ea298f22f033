"""How an offer is paid for, as its creator chooses it."""

from billing.selling.offer_views import OfferView
from billing.stars.pricing import CardMembers, can_be_in_stars, payout
from billing.views import PlanView, Ways
from handlers.buttons.offers import Edit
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
            *(_way(voice, offer, each) for each in Ways),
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


def _way(voice: Voice, offer: OfferView, ways: Ways) -> Row:
    key = "button.chosen" if ways is offer.ways else "button.not_chosen"
    return [voice.press(SetWays(ways=ways, code=offer.code), key, label=ways)]
