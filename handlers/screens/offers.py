"""An offer as its creator sees it, and lists of offers."""

from collections.abc import Sequence

from aiogram.filters.callback_data import CallbackData
from aiogram.types import InlineKeyboardButton

from billing.platform.values import Closed
from billing.selling.offer_views import OfferView
from handlers.buttons.offers import AboutOffer, Edit, ListOffers, ShowOffer, TagLink
from handlers.screens.listing import MOST_OFFERS, pager
from handlers.screens.screen import Row, Screen, Voice

PAGE = 10
_QUESTIONS = {Edit.POLICY: "policy.which_offer", Edit.PROMOS: "promos.which_offer"}


def shelf(voice: Voice, lead: str, offers: Sequence[OfferView]) -> Screen:
    rows = [[_named(voice, ShowOffer(code=offer.code), offer)] for offer in offers[:MOST_OFFERS]]
    return Screen(lead, voice.words("start.on_sale" if offers else "start.nothing_on_sale"), rows=rows)


def for_creator(voice: Voice, offer: OfferView, members: int, closed: Closed | None) -> Screen:
    def edits(*choices: tuple[Edit, str]) -> Row:
        return [voice.press(AboutOffer(edit=edit, code=offer.code), key) for edit, key in choices]

    link = voice.links.bot(start=offer.code)
    key = "offers.open" if offer.is_open else "offers.closed"
    switch = (Edit.CLOSE, "button.close_offer") if offer.is_open else (Edit.REOPEN, "button.reopen_offer")
    shut = [chat for chat in offer.chats if not chat.can_invite]
    return Screen(
        voice.words(key, name=offer.name, plan=offer.plans, chats=offer.chats, members=members, link=link),
        voice.words("offers.trial", count=offer.trial_days) if offer.trial_days and offer.subscriptions else "",
        _stars(voice, offer),
        voice.words("offers.checkout_closed", why=closed) if closed else "",
        voice.words("offers.cannot_admit", chats=shut) if shut else "",
        rows=[
            [voice.copy(link), voice.press(TagLink(code=offer.code), "button.tag_link")] if offer.is_open else [],
            edits((Edit.NAME, "button.edit_name"), (Edit.PRICE, "button.edit_price")),
            edits((Edit.CHATS, "button.edit_chats"), switch),
            edits((Edit.PLANS, "button.plans"), (Edit.TRIAL, "button.trial")),
            edits((Edit.DETAILS, "button.details"), (Edit.PROMOS, "button.promos")),
            edits((Edit.WAYS, "button.ways"), (Edit.WEB_PAGE, "button.web_page")),
            edits((Edit.POLICY, "button.edit_policy"), (Edit.DEBITS, "button.edit_debits")),
            [voice.press(ListOffers(), "button.all_offers")],
        ],
    )


def listing(voice: Voice, offers: Sequence[OfferView], skip: int, then: Edit) -> Screen:
    rows = [[_named(voice, AboutOffer(edit=then, code=offer.code), offer)] for offer in offers[skip : skip + PAGE]]
    pages = pager(voice, lambda at: ListOffers(skip=at, then=then), skip, PAGE, len(offers))
    question = _QUESTIONS.get(then, "offers.list")
    return Screen(voice.words(question if offers else "offers.none"), rows=[*rows, pages])


def back_to(voice: Voice, code: str, where: Edit = Edit.SHOW) -> Row:
    return [voice.press(AboutOffer(edit=where, code=code), "button.back")]


def _stars(voice: Voice, offer: OfferView) -> str:
    if not offer.in_stars:
        return voice.words("offers.no_star_price") if offer.ways.takes_stars else ""
    return voice.words(f"offers.{offer.ways}", plans=offer.in_stars)


def _named(voice: Voice, data: CallbackData, offer: OfferView) -> InlineKeyboardButton:
    plans = offer.by_card or offer.in_stars or offer.plans
    key = "button.offer" if len(plans) == 1 else "button.offer_from"
    cheapest = min(plans, key=lambda plan: plan.price.amount_minor)
    return voice.press(data, key if offer.is_open else "button.closed_offer", name=offer.name, plan=cheapest)
