"""/start: arriving, with or without a link to an offer."""

from aiogram import F, Router
from aiogram.filters import Command, CommandObject

from billing.memberships import requests
from billing.platform.reception import Caller
from billing.roster.people import Role
from billing.rules.state import Standing
from billing.selling import arrivals, offers
from billing.services import Services
from handlers import menus
from handlers.buttons.offers import ShowOffer
from handlers.buyer import helping, paying_already
from handlers.screens import memberships as membership_screens
from handlers.screens import offers as offer_screens
from handlers.screens import shopping, stripe_account
from handlers.screens.next_steps import can_buy_more
from handlers.screens.screen import Screen
from handlers.talk import Talk


def router() -> Router:
    router = Router()
    router.message.register(followed_link, Command("start", magic=F.args, ignore_case=True))
    router.message.register(start, Command("start", magic=~F.args, ignore_case=True))
    router.callback_query.register(chose_offer, ShowOffer.filter())
    return router


async def start(_: object, talk: Talk, services: Services, caller: Caller, role: Role) -> None:
    if role is Role.BUYER:
        await talk.send(
            offer_screens.shelf(talk.voice, talk.words("start.buyer"), await caller.at_each_shop(offers.on_sale))
        )
        if Role.BUYER in menus.extras(services, talk.bot) and services.creator.is_house:
            await talk.say("help.sell")
        return
    await menus.publish_for(services, talk.bot, talk.user_id, talk.words)
    if role is Role.ASSISTANT:
        await talk.send(Screen(talk.words("start.assistant"), talk.words("help.assistant")))
    elif services.creator.is_house:
        await talk.send(Screen(talk.words("start.creator"), helping.platform_help(talk, services, role)))
    else:
        await talk.send(stripe_account.steps(talk.voice, services.creator))


async def followed_link(_: object, command: CommandObject, talk: Talk, services: Services) -> None:
    await talk.send(await offer_or_status(talk, services, arrivals.Link.read(command.args or "")))


async def chose_offer(_: object, callback_data: ShowOffer, talk: Talk, services: Services) -> None:
    await talk.send(await offer_or_status(talk, services, arrivals.Link(callback_data.code)))


async def offer_or_status(talk: Talk, services: Services, link: arrivals.Link, *, lead: str = "") -> Screen:
    """Someone who already has the offer, or owes for it, is not asked to buy it again unless a code can serve them."""
    for held in await requests.memberships_of(talk.user_id):
        takes_code = link.promo_key and can_buy_more(held)
        if held.offer_code == link.offer_code and held.state.standing is not Standing.ENDED and not takes_code:
            unused = talk.words("status.code_not_applied") if link.promo_key else ""
            return membership_screens.status(talk.voice, held, lead=unused)
    lead = "\n\n".join(filter(None, (lead, await paying_already.hint(talk, link.offer_code))))
    return shopping.pitch(talk.voice, await arrivals.arrive(link, talk.user_id, services.now()), lead=lead)
