"""/stripe: opening a Stripe account, and seeing how it stands."""

from aiogram import F, Router
from aiogram.filters import Command, StateFilter
from aiogram.fsm.context import FSMContext
from aiogram.types import Message

from billing import creators
from billing.platform import accounts, fees
from billing.platform.values import CreatorView
from billing.roster.emails import read_address
from billing.services import Services
from handlers.buttons.platform import AboutAccount, AccountStep
from handlers.screens import stripe_account as screens
from handlers.talk import Talk
from locales.countries import country_named, name_of_country

COUNTRY, EMAIL = "giving a country for Stripe", "giving an address for Stripe"


def router() -> Router:
    router = Router()
    router.message.register(show, Command("stripe", ignore_case=True))
    router.callback_query.register(show, AboutAccount.filter(F.step == AccountStep.SHOW))
    router.callback_query.register(begin, AboutAccount.filter(F.step == AccountStep.OPEN))
    router.callback_query.register(ask_to_start_again, AboutAccount.filter(F.step == AccountStep.START_AGAIN))
    router.callback_query.register(start_again, AboutAccount.filter(F.step == AccountStep.REALLY_START_AGAIN))
    router.message.register(typed_country, StateFilter(COUNTRY))
    router.message.register(typed_email, StateFilter(EMAIL))
    return router


async def show(_: object, talk: Talk, services: Services) -> None:
    await _describe(talk, services, await accounts.as_it_stands(services, talk.user_id))


async def begin(event: object, talk: Talk, services: Services, state: FSMContext) -> None:
    if services.creator.stripe_account:
        return await show(event, talk, services)
    await state.set_state(COUNTRY)
    return await talk.say("account.which_country")


async def typed_country(message: Message, talk: Talk, state: FSMContext) -> None:
    if (country := country_named(message.text or "")) is None:
        return await talk.say("account.unknown_country")
    await state.set_data({"country": country})
    await state.set_state(EMAIL)
    return await talk.say("account.which_email", country=name_of_country(country, talk.words.language))


async def typed_email(message: Message, talk: Talk, services: Services, state: FSMContext) -> None:
    refused = await accounts.open_(services, read_address(message.text or ""), (await state.get_data())["country"])
    await state.clear()
    if refused:
        await talk.say("account.refused", why=refused.detail)
    await _describe(talk, services, await creators.in_hand())


async def ask_to_start_again(_: object, talk: Talk) -> None:
    await talk.show(screens.confirm_starting_again(talk.voice))


async def start_again(_: object, talk: Talk, services: Services) -> None:
    await accounts.abandon(services)
    await _describe(talk, services, await creators.in_hand())


async def _describe(talk: Talk, services: Services, creator: CreatorView) -> None:
    """Always as a new message, since Stripe's link in the last one may be spent."""
    form, can_start_again = await accounts.onboarding_link(services, creator), await accounts.can_be_abandoned(creator)
    await talk.send(screens.account(talk.voice, creator, await fees.of(creator), form, can_start_again=can_start_again))
