"""Claiming a subscription that was sold without us: by its link, or by /claim and a code."""

from aiogram import F, Router
from aiogram.filters import Command, StateFilter
from aiogram.fsm.context import FSMContext
from aiogram.types import Message

from billing.adopting import claiming, codes
from billing.adopting.values import Tie
from billing.platform.reception import Caller
from billing.roster import people
from billing.roster.people import Role
from billing.services import Services
from handlers.buttons.adopting import ClaimAdoptee
from handlers.screens import adoptees as screens
from handlers.start_links import StartLink
from handlers.talk import Talk

ADDRESS, CODE = "giving an address to claim by", "giving a claim code"


def router() -> Router:
    router = Router()
    router.message.register(followed_link, StartLink(screens.LINK_PREFIX))
    router.callback_query.register(claim, ClaimAdoptee.filter())
    router.message.register(begin, Command("claim", ignore_case=True))
    router.message.register(typed_address, StateFilter(ADDRESS))
    router.message.register(typed_address, StateFilter(CODE), F.text.contains("@"))
    router.message.register(typed_code, StateFilter(CODE))
    return router


async def hint(talk: Talk, offer_code: str) -> str:
    """So that nobody pays a second time for what they could claim."""
    return talk.words("claim.hint") if await claiming.any_unclaimed(offer_code) else ""


async def followed_link(_: object, token: str, talk: Talk, role: Role) -> None:
    adoptee = await claiming.behind_link(token, talk.user_id)
    if adoptee.tie is Tie.TIED:
        return await talk.say("claim.already_yours", offer=adoptee.offer_name)
    return await talk.send(screens.offered(talk.voice, adoptee, to_staff=role is not Role.BUYER))


async def claim(_: object, callback_data: ClaimAdoptee, talk: Talk, services: Services) -> None:
    await talk.show(screens.claimed(talk.voice, await claiming.by_link(services, callback_data.token, talk.user_id)))


async def begin(_: object, talk: Talk, services: Services, caller: Caller, state: FSMContext) -> None:
    if services.mailer is None:
        async with claiming.likeliest_shop(services, caller):
            return await talk.say("claim.ask_for_link", owners=await people.owners())
    await state.set_state(ADDRESS)
    return await talk.say("claim.which_address")


async def typed_address(message: Message, talk: Talk, services: Services, caller: Caller, state: FSMContext) -> None:
    async with claiming.likeliest_shop(services, caller) as shop:
        address = await codes.ask(shop, message.text or "", talk.user_id)
    await state.set_state(CODE)
    await talk.say("claim.code_sent", address=address, digits=codes.DIGITS, minutes=codes.LIFETIME.seconds // 60)


async def typed_code(message: Message, talk: Talk, services: Services, caller: Caller, state: FSMContext) -> None:
    async with claiming.likeliest_shop(services, caller) as shop:
        claims = await claiming.by_code(shop, message.text or "", talk.user_id)
    await state.clear()
    await talk.send(screens.claimed(talk.voice, claims))
