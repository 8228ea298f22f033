"""Arriving, and asking for help."""

from functools import partial

from aiogram import F, Router
from aiogram.filters import Command, CommandObject

from billing.memberships import requests
from billing.platform.reception import Caller
from billing.roster import people
from billing.roster.people import Role
from billing.rules.state import Standing
from billing.selling import arrivals, offers
from billing.selling.offer_views import OfferView
from billing.services import Services
from billing.views import Profile
from handlers import menus
from handlers.buttons.offers import ShowOffer, ShowTerms
from handlers.buyer import paying_already
from handlers.screens import memberships as membership_screens
from handlers.screens import offers as offer_screens
from handlers.screens import setting_up, shopping
from handlers.screens.screen import Screen
from handlers.talk import Talk

_HELP = {Role.OWNER: "help.creator", Role.ASSISTANT: "help.assistant"}


def router() -> Router:
    router = Router()
    router.message.register(followed_link, Command("start", magic=F.args, ignore_case=True))
    router.message.register(start, Command("start", magic=~F.args, ignore_case=True))
    router.message.register(help_, Command("help", ignore_case=True))
    router.message.register(terms, Command("terms", ignore_case=True))
    router.message.register(pay_support, Command("paysupport", ignore_case=True))
    router.message.register(cancel, Command("cancel", ignore_case=True))
    router.callback_query.register(chose_offer, ShowOffer.filter())
    router.callback_query.register(offers_terms, ShowTerms.filter())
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
        await talk.send(Screen(talk.words("start.creator"), _platform_help(talk, services, role)))
    else:
        await talk.send(setting_up.steps(talk.voice, services.creator))


async def followed_link(_: object, command: CommandObject, talk: Talk, services: Services) -> None:
    await talk.send(await offer_or_status(talk, services, arrivals.Link.read(command.args or "")))


async def chose_offer(_: object, callback_data: ShowOffer, talk: Talk, services: Services) -> None:
    await talk.send(await offer_or_status(talk, services, arrivals.Link(callback_data.code)))


async def offer_or_status(talk: Talk, services: Services, link: arrivals.Link, *, lead: str = "") -> Screen:
    """Someone who already has the offer, or owes for it, is not asked to buy it again unless a code can serve them."""
    for held in await requests.memberships_of(talk.user_id):
        takes_code = link.promo_key and membership_screens.can_buy_more(held)
        if held.offer_code == link.offer_code and held.state.standing is not Standing.ENDED and not takes_code:
            unused = talk.words("status.code_not_applied") if link.promo_key else ""
            return membership_screens.status(talk.voice, held, lead=unused)
    lead = "\n\n".join(filter(None, (lead, await paying_already.hint(talk, link.offer_code))))
    return shopping.pitch(talk.voice, await arrivals.arrive(link, talk.user_id, services.now()), lead=lead)


async def help_(_: object, talk: Talk, services: Services, role: Role) -> None:
    for_staff = talk.words(_HELP[role]) if role in _HELP else ""
    await talk.send(Screen(for_staff, talk.words("help.buyer"), _platform_help(talk, services, role)))


def _platform_help(talk: Talk, services: Services, role: Role) -> str:
    return "\n".join(talk.words(f"help.{command}") for command in menus.extras(services, talk.bot).get(role, ()))


async def terms(_: object, talk: Talk, caller: Caller) -> None:
    await talk.send(
        shopping.terms(talk.voice, await caller.wherever_known(partial(arrivals.offers_concerning, talk.user_id)))
    )


async def offers_terms(_: object, callback_data: ShowTerms, talk: Talk) -> None:
    await talk.send(shopping.terms(talk.voice, [await offers.one(callback_data.code)]))


async def pay_support(_: object, talk: Talk, caller: Caller) -> None:
    """Each creator answers for their own sales."""

    async def counter() -> list[tuple[list[OfferView], list[Profile]]]:
        theirs = await arrivals.offers_concerning(talk.user_id)
        return [(theirs, await people.owners())] if theirs else []

    counters = await caller.wherever_known(counter) or [([], await people.owners())]
    for theirs, owners in counters:
        await talk.send(shopping.support(talk.voice, theirs, owners, among_others=len(counters) > 1))


async def cancel(_: object, talk: Talk, was_in_dialog: bool) -> None:
    """Like any command, it has ended the dialog already."""
    await talk.set_keyboard(talk.words("cancel.done" if was_in_dialog else "cancel.nothing"), None)
