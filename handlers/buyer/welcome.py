"""Arriving, and asking for help."""

from aiogram import F, Router
from aiogram.filters import Command, CommandObject
from aiogram.fsm.context import FSMContext

from billing import offers, people
from billing.memberships import requests
from billing.rules.state import Standing
from billing.services import Services
from handlers import menus
from handlers.buttons import ShowOffer
from handlers.screens import memberships as membership_screens
from handlers.screens import offers as offer_screens
from handlers.screens.screen import Screen
from handlers.talk import Talk


def router() -> Router:
    router = Router()
    router.message.register(followed_link, Command("start", magic=F.args & (F.args != "status")))
    router.message.register(start, Command("start", magic=~F.args, ignore_case=True))
    router.message.register(help_, Command("help", ignore_case=True))
    router.message.register(terms, Command("terms", ignore_case=True))
    router.message.register(pay_support, Command("paysupport", ignore_case=True))
    router.message.register(cancel, Command("cancel", ignore_case=True))
    router.callback_query.register(chose_offer, ShowOffer.filter())
    return router


async def start(_: object, talk: Talk, creator_id: int | None) -> None:
    if creator_id:
        await menus.publish_for_creator(talk.bot, talk.user_id, talk.words)
        await talk.say("start.creator")
    else:
        await talk.send(offer_screens.shelf(talk.voice, talk.words("start.buyer"), await offers.on_sale()))


async def followed_link(_: object, command: CommandObject, talk: Talk, services: Services) -> None:
    await talk.send(await offer_or_status(talk, services, (command.args or "").strip().lower()))


async def chose_offer(_: object, callback_data: ShowOffer, talk: Talk, services: Services) -> None:
    await talk.send(await offer_or_status(talk, services, callback_data.code))


async def offer_or_status(talk: Talk, services: Services, code: str, *, lead: str = "") -> Screen:
    """Someone who already has the offer, or owes for it, is not asked to buy it again."""
    for membership in await requests.memberships_of(talk.user_id):
        if membership.offer_code == code and membership.state.standing is not Standing.ENDED:
            return membership_screens.status(talk.voice, membership)
    return offer_screens.for_buyer(talk.voice, await offers.as_offered(services, code, talk.user_id), lead=lead)


async def help_(_: object, talk: Talk, creator_id: int | None) -> None:
    await talk.send(Screen(talk.words("help.buyer"), talk.words("help.creator") if creator_id else ""))


async def terms(_: object, talk: Talk) -> None:
    await talk.say("terms")


async def pay_support(_: object, talk: Talk) -> None:
    await talk.say("paysupport", owners=await people.owners())


async def cancel(_: object, talk: Talk, state: FSMContext) -> None:
    in_dialog = await state.get_state() is not None
    await state.clear()
    await talk.set_keyboard(talk.words("cancel.done" if in_dialog else "cancel.nothing"), None)
