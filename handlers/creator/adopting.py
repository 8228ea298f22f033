"""/adopt: taking over subscriptions that were sold without us."""

from aiogram import Router
from aiogram.filters import Command

from billing.adopting import choosing
from billing.selling import offers
from billing.services import Services
from handlers.buttons.adopting import AdoptInto, ConfirmAdoption, ListPrices, PickPrice, PreviewAdoption
from handlers.screens import adopting as screens
from handlers.screens.screen import Screen
from handlers.talk import Talk


def router() -> Router:
    router = Router()
    router.message.register(begin, Command("adopt", ignore_case=True))
    router.callback_query.register(chose_offer, AdoptInto.filter())
    router.callback_query.register(list_prices, ListPrices.filter())
    router.callback_query.register(pick, PickPrice.filter())
    router.callback_query.register(preview, PreviewAdoption.filter())
    router.callback_query.register(confirm, ConfirmAdoption.filter())
    return router


async def begin(event: object, talk: Talk, services: Services) -> None:
    for adoption in await choosing.under_way():
        await talk.send(screens.under_way(talk.voice, adoption))
    match await offers.all_of():
        case []:
            await talk.say("adopt.no_offers")
        case [only]:
            await chose_offer(event, AdoptInto(code=only.code), talk, services)
        case several:
            await talk.send(screens.which_offer(talk.voice, several))


async def chose_offer(_: object, callback_data: AdoptInto, talk: Talk, services: Services) -> None:
    adoption = await choosing.begin(services, callback_data.code, talk.user_id)
    await talk.show(screens.prices(talk.voice, adoption, 0))


async def list_prices(_: object, callback_data: ListPrices, talk: Talk) -> None:
    await talk.show(screens.prices(talk.voice, await choosing.one(callback_data.id), callback_data.skip))


async def pick(_: object, callback_data: PickPrice, talk: Talk) -> None:
    place = callback_data.place
    adoption = await choosing.pick(callback_data.id, place, wanted=callback_data.wanted)
    await talk.show(screens.prices(talk.voice, adoption, place - place % screens.PAGE))


async def preview(_: object, callback_data: PreviewAdoption, talk: Talk, services: Services) -> None:
    await choosing.ask_for_preview(services, callback_data.id, trusts_user_id=callback_data.trusts_user_id)
    await talk.show(Screen(talk.words("adopt.counting")))


async def confirm(_: object, callback_data: ConfirmAdoption, talk: Talk, services: Services) -> None:
    await choosing.confirm(services, callback_data.id, callback_data.edition)
    await talk.show(Screen(talk.words("adopt.started")))
