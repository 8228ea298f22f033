"""Someone asks to join a chat. A member is approved by the worker, and anyone else is shown the offer."""

from contextlib import suppress

from aiogram import Router
from aiogram.exceptions import TelegramBadRequest
from aiogram.types import ChatJoinRequest

from billing.door import news
from billing.errors import Denied
from billing.selling import arrivals, offers
from billing.services import Services
from handlers.buyer.welcome import offer_or_status
from handlers.screens.offers import shelf
from handlers.talk import Talk


def router() -> Router:
    router = Router()
    router.chat_join_request.register(asked_to_join)
    return router


async def asked_to_join(request: ChatJoinRequest, talk: Talk, services: Services) -> None:
    chat_id = await news.asked_to_join(services, request.chat.id, talk.user_id)
    if chat_id is None or not (on_sale := await offers.on_sale(chat_id)):
        return
    lead = talk.words("offer.join_request", chat=request.chat.title)
    screen = shelf(talk.voice, lead, on_sale)
    if len(on_sale) == 1:
        with suppress(Denied):
            screen = await offer_or_status(talk, services, arrivals.Link(on_sale[0].code), lead=lead)
    with suppress(TelegramBadRequest):  # A stranger can be messaged for only five minutes after they ask.
        await screen.send(talk.bot, request.user_chat_id)
