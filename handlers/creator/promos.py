"""/promo: an offer's codes, one code, and ending it."""

from aiogram import F, Router
from aiogram.filters import Command

from billing.selling import campaigns, offers
from billing.services import Services
from handlers.buttons.offers import AboutOffer, Edit, EndPromo, ListPromos, ShowPromo
from handlers.screens import offers as offer_screens
from handlers.screens import promos as screens
from handlers.talk import Talk


def router() -> Router:
    router = Router()
    router.message.register(promo, Command("promo", ignore_case=True))
    router.callback_query.register(chose_offer, AboutOffer.filter(F.edit == Edit.PROMOS))
    router.callback_query.register(list_codes, ListPromos.filter())
    router.callback_query.register(chose_code, ShowPromo.filter())
    router.callback_query.register(end, EndPromo.filter())
    return router


async def promo(_: object, talk: Talk, services: Services) -> None:
    match await offers.all_of():
        case [only]:
            await list_codes(_, ListPromos(code=only.code), talk, services)
        case several:
            await talk.show(offer_screens.listing(talk.voice, several, skip=0, then=Edit.PROMOS))


async def chose_offer(_: object, callback_data: AboutOffer, talk: Talk, services: Services) -> None:
    await list_codes(_, ListPromos(code=callback_data.code), talk, services)


async def list_codes(_: object, callback_data: ListPromos, talk: Talk, services: Services) -> None:
    offer, skip = await offers.one(callback_data.code), callback_data.skip
    found = await campaigns.of_offer(offer.code, services.now(), skip=skip, most=offer_screens.PAGE + 1)
    await talk.show(screens.listing(talk.voice, offer, found, skip))


async def chose_code(_: object, callback_data: ShowPromo, talk: Talk, services: Services) -> None:
    await show(talk, await campaigns.one(callback_data.key, services.now()))


async def end(_: object, callback_data: EndPromo, talk: Talk, services: Services) -> None:
    await show(talk, await campaigns.end(callback_data.key, services.now()))


async def show(talk: Talk, campaign: campaigns.Campaign) -> None:
    await talk.show(screens.card(talk.voice, await offers.one(campaign.offer_code), campaign))
