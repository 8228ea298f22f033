"""/help, /terms, /paysupport and /cancel."""

from functools import partial

from aiogram import Router
from aiogram.filters import Command

from billing.platform.reception import Caller
from billing.roster import people
from billing.roster.people import Role
from billing.selling import arrivals, offers
from billing.selling.offer_views import OfferView
from billing.services import Services
from billing.views import Profile
from handlers import menus
from handlers.buttons.offers import ShowTerms
from handlers.screens import shopping
from handlers.screens.screen import Screen
from handlers.talk import Talk

_HELP = {Role.OWNER: "help.creator", Role.ASSISTANT: "help.assistant"}


def router() -> Router:
    router = Router()
    router.message.register(help_, Command("help", ignore_case=True))
    router.message.register(terms, Command("terms", ignore_case=True))
    router.message.register(pay_support, Command("paysupport", ignore_case=True))
    router.message.register(cancel, Command("cancel", ignore_case=True))
    router.callback_query.register(offers_terms, ShowTerms.filter())
    return router


async def help_(_: object, talk: Talk, services: Services, role: Role) -> None:
    for_staff = talk.words(_HELP[role]) if role in _HELP else ""
    await talk.send(Screen(for_staff, talk.words("help.buyer"), platform_help(talk, services, role)))


def platform_help(talk: Talk, services: Services, role: Role) -> str:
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
