"""/offers: the list, one offer, and its switches."""

from aiogram import F, Router
from aiogram.filters import Command

from billing import creators
from billing.selling import offers
from billing.selling.offer_views import OfferView
from handlers.buttons.offers import AboutOffer, Edit, ListOffers
from handlers.creator import details, plans, promo_dialog, promos, tagging, ways
from handlers.screens import offers as screens
from handlers.talk import Talk


def router() -> Router:
    router = Router()
    router.message.register(list_offers, Command("offers", ignore_case=True))
    router.callback_query.register(list_offers, ListOffers.filter())
    router.callback_query.register(chose, AboutOffer.filter(F.edit == Edit.SHOW))
    router.callback_query.register(switch, AboutOffer.filter(F.edit.in_({Edit.CLOSE, Edit.REOPEN})))
    router.include_routers(
        plans.router(), details.router(), promos.router(), promo_dialog.router(), tagging.router(), ways.router()
    )
    return router


async def list_offers(_: object, talk: Talk, callback_data: ListOffers | None = None) -> None:
    page = callback_data or ListOffers()
    await talk.show(screens.listing(talk.voice, await offers.all_of(), page.skip, page.then))


async def chose(_: object, callback_data: AboutOffer, talk: Talk) -> None:
    await show(talk, await offers.one(callback_data.code))


async def switch(_: object, callback_data: AboutOffer, talk: Talk) -> None:
    await show(talk, await offers.set_open(callback_data.code, callback_data.edit is Edit.REOPEN))


async def show(talk: Talk, offer: OfferView) -> None:
    members, creator = await offers.member_count(offer.code), await creators.in_hand()
    await talk.show(screens.for_creator(talk.voice, offer, members, creator.closed))
