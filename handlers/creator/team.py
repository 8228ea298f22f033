"""/team: inviting and removing assistants."""

from contextlib import suppress
from dataclasses import replace

from aiogram import F, Router
from aiogram.filters import Command
from aiogram.fsm.context import FSMContext

from billing.roster import people, team
from billing.services import Services
from handlers import menus
from handlers.buttons.team import AboutTeam, RemoveAssistant, TeamStep
from handlers.creator.desk import Desk
from handlers.screens import team as screens
from handlers.screens.screen import Screen
from handlers.start_links import StartLink
from handlers.talk import Talk
from handlers.telling import UNDELIVERED, Office
from locales import Words


def router() -> Router:
    router = Router()
    router.message.register(show, Command("team", ignore_case=True))
    router.callback_query.register(show, AboutTeam.filter(F.step == TeamStep.SHOW))
    router.callback_query.register(invite, AboutTeam.filter(F.step == TeamStep.INVITE))
    router.callback_query.register(withdraw, AboutTeam.filter(F.step == TeamStep.WITHDRAW))
    router.callback_query.register(ask_to_remove, RemoveAssistant.filter(~F.sure))
    router.callback_query.register(remove, RemoveAssistant.filter(F.sure))
    return router


def invitations() -> Router:
    """For anyone who holds a link."""
    router = Router()
    router.message.register(accept, StartLink(screens.LINK_PREFIX))
    return router


async def show(_: object, talk: Talk, services: Services) -> None:
    await talk.show(screens.overview(talk.voice, await team.of(services.now())))


async def invite(_: object, talk: Talk, services: Services) -> None:
    token, expires_at = await team.invite(talk.user_id, services.now())
    await talk.send(screens.invitation(talk.voice, services.links.shared_bot(screens.LINK_PREFIX + token), expires_at))


async def withdraw(_: object, talk: Talk, services: Services) -> None:
    await team.withdraw_invitations(services.now())
    lead = talk.words("team.withdrawn")
    await talk.show(screens.overview(talk.voice, await team.of(services.now()), lead))


async def accept(_: object, token: str, talk: Talk, services: Services, office: Office) -> None:
    await team.accept(token, talk.user_id, services.now())
    assistant = await team.assistant(talk.user_id)
    await office.tell(await people.owners(), lambda voice: screens.joined(voice, assistant))
    await talk.send(Screen(talk.words("team.welcome"), talk.words("help.assistant")))
    await menus.publish_for(services, talk.bot, talk.user_id, talk.words)


async def ask_to_remove(_: object, callback_data: RemoveAssistant, talk: Talk) -> None:
    await talk.show(screens.confirm_removal(talk.voice, await team.assistant(callback_data.telegram_id)))


async def remove(_: object, callback_data: RemoveAssistant, desk: Desk, office: Office, state: FSMContext) -> None:
    talk, services = desk.talk, desk.services
    gone = await team.remove(callback_data.telegram_id)
    for bot in {talk.bot, office.bot}:
        theirs = replace(state.key, bot_id=bot.id, chat_id=gone.telegram_id, user_id=gone.telegram_id)
        await FSMContext(state.storage, theirs).clear()
        with suppress(*UNDELIVERED):
            await menus.publish_for(services, bot, gone.telegram_id, Words(gone.language))
    await office.say([gone], "team.farewell")
    lead = talk.words("team.removed", person=gone)
    await talk.show(screens.overview(talk.voice, await team.of(services.now()), lead))
