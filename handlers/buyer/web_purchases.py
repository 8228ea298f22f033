"""Claiming a purchase that was made on the web."""

from aiogram import Router

from billing.roster.people import Role
from billing.services import Services
from billing.storefront import claiming
from handlers.buttons.storefront import ClaimPurchase
from handlers.screens import web_purchases as screens
from handlers.start_links import StartLink
from handlers.talk import Talk


def router() -> Router:
    router = Router()
    router.message.register(followed_link, StartLink(screens.LINK_PREFIX))
    router.callback_query.register(claim, ClaimPurchase.filter())
    return router


async def followed_link(_: object, token: str, talk: Talk, role: Role) -> None:
    purchase = await claiming.behind_link(token, talk.user_id)
    await talk.send(screens.purchase(talk.voice, purchase, to_staff=role is not Role.BUYER))


async def claim(_: object, callback_data: ClaimPurchase, talk: Talk, services: Services) -> None:
    await talk.show(screens.purchase(talk.voice, await claiming.claim(services, callback_data.token, talk.user_id)))
