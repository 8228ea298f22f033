"""/offers: the list, one offer, and closing it."""

from aiogram import F, Router
from aiogram.filters import Command

from billing import offers
from billing.views import OfferView
from handlers.buttons import AboutOffer, Edit, ListOffers
from handlers.screens import offers as screens
from handlers.talk import Talk


def router() -> Router:
    router = Router()
    router.message.register(list_offers, Command("offers", ignore_case=True))
    router.callback_query.register(list_offers, ListOffers.filter())
    router.callback_query.register(chose, AboutOffer.filter(F.edit == Edit.SHOW))
    router.callback_query.register(switch, AboutOffer.filter(F.edit.in_({Edit.CLOSE, Edit.REOPEN})))
    return router


async def list_offers(_: object, talk: Talk, creator_id: int, callback_data: ListOffers | None = None) -> None:
    skip = callback_data.skip if callback_data else 0
    await talk.show(screens.listing(talk.voice, await offers.all_of(creator_id), skip))


async def chose(_: object, callback_data: AboutOffer, talk: Talk, creator_id: int) -> None:
    await show(talk, creator_id, await offers.one(creator_id, callback_data.code))


async def switch(_: object, callback_data: AboutOffer, talk: Talk, creator_id: int) -> None:
    await show(
        talk, creator_id, await offers.set_open(creator_id, callback_data.code, callback_data.edit is Edit.REOPEN)
    )


async def show(talk: Talk, creator_id: int, offer: OfferView) -> None:
    await talk.show(screens.for_creator(talk.voice, offer, await offers.member_count(creator_id, offer.code)))
