"""/sell: becoming a creator."""

from contextlib import suppress

from aiogram import Bot, Router
from aiogram.filters import Command

from billing import creators
from billing.platform import fees, joining
from billing.roster import people
from billing.services import Services
from billing.views import Profile
from handlers import menus
from handlers.buttons.platform import Join
from handlers.screens import enrolling as screens
from handlers.screens import stripe_account
from handlers.screens.screen import Screen
from handlers.start_links import StartLink
from handlers.talk import Talk
from handlers.telling import UNDELIVERED, Office
from locales import Words


def router() -> Router:
    router = Router()
    for observer in (router.message, router.callback_query):
        observer.filter(_is_the_shared_bot)
    router.message.register(ask, Command("sell", ignore_case=True))
    router.message.register(ask, StartLink(screens.LINK_PREFIX))
    router.callback_query.register(join, Join.filter())
    return router


async def ask(_: object, talk: Talk, services: Services, token: str | None = None) -> None:
    await joining.require_welcome(services, talk.user_id, token)
    needs_approval = joining.needs_approval(services, token)
    await talk.send(screens.terms(talk.voice, await fees.usual(), token, needs_approval=needs_approval))


async def join(_: object, callback_data: Join, talk: Talk, services: Services, office: Office) -> None:
    if joining.needs_approval(services, callback_data.token):
        applicant = await joining.apply(services, talk.user_id)
        await talk.show(Screen(talk.words("sell.applied")))
        await office.tell(await people.owners(), lambda voice: screens.application(voice, applicant))
    else:
        founder = await welcome(services, office, await joining.join(services, talk.user_id, callback_data.token))
        await office.say(await people.owners(), "platform.joined", person=founder)


async def welcome(house: Services, office: Office, creator_id: int) -> Profile:
    """Gives the founder."""
    async with creators.serving(house, creator_id) as services:
        (founder,) = await people.owners()
        await office.tell(
            [founder], lambda voice: stripe_account.steps(voice, services.creator, voice.words("sell.welcome"))
        )
        with suppress(*UNDELIVERED):  # They get it when they send /start.
            await menus.publish_for(services, office.bot, founder.telegram_id, Words(founder.language))
    return founder


async def _is_the_shared_bot(_: object, bot: Bot, services: Services) -> bool:
    return bot.id == services.platform.shared_bot_id and services.creator.is_house
