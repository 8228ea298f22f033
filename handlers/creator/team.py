"""/team: inviting and removing assistants."""

from contextlib import suppress
from dataclasses import replace

from aiogram import F, Router
from aiogram.exceptions import TelegramBadRequest, TelegramForbiddenError
from aiogram.filters import Command, CommandObject
from aiogram.fsm.context import FSMContext

from billing import people, team
from billing.ports import TryLater
from billing.services import Services
from billing.views import Profile
from handlers import menus
from handlers.buttons.team import AboutTeam, RemoveAssistant, TeamStep
from handlers.screens import team as screens
from handlers.screens.screen import Screen, Voice
from handlers.talk import Talk
from locales import Words

LINK_PREFIX = "team-"
_UNDELIVERED = TelegramBadRequest, TelegramForbiddenError, TryLater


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
    router.message.register(accept, Command("start", magic=F.args.lower().startswith(LINK_PREFIX), ignore_case=True))
    return router


async def show(_: object, talk: Talk, services: Services, creator_id: int) -> None:
    await talk.show(screens.overview(talk.voice, await team.of(creator_id, services.now())))


async def invite(_: object, talk: Talk, services: Services, creator_id: int) -> None:
    token, expires_at = await team.invite(creator_id, talk.user_id, services.now())
    await talk.send(screens.invitation(talk.voice, services.links.bot(LINK_PREFIX + token), expires_at))


async def withdraw(_: object, talk: Talk, services: Services, creator_id: int) -> None:
    await team.withdraw_invitations(creator_id, services.now())
    lead = talk.words("team.withdrawn")
    await talk.show(screens.overview(talk.voice, await team.of(creator_id, services.now()), lead))


async def accept(_: object, command: CommandObject, talk: Talk, services: Services) -> None:
    token = (command.args or "").strip().lower().removeprefix(LINK_PREFIX)
    creator_id = await team.accept(token, talk.user_id, services.now())
    assistant = await team.assistant(creator_id, talk.user_id)
    for owner in await people.owners(creator_id):
        with suppress(*_UNDELIVERED):
            await screens.joined(_voice_of(owner, talk), assistant).send(talk.bot, owner.telegram_id)
    await talk.send(Screen(talk.words("team.welcome"), talk.words("help.assistant")))
    await menus.publish_for(talk.bot, talk.user_id, talk.words)


async def ask_to_remove(_: object, callback_data: RemoveAssistant, talk: Talk, creator_id: int) -> None:
    await talk.show(screens.confirm_removal(talk.voice, await team.assistant(creator_id, callback_data.telegram_id)))


async def remove(
    _: object, callback_data: RemoveAssistant, talk: Talk, services: Services, creator_id: int, state: FSMContext
) -> None:
    gone = await team.remove(creator_id, callback_data.telegram_id)
    words = Words(gone.language)
    with suppress(*_UNDELIVERED):
        await menus.publish_for(talk.bot, gone.telegram_id, words)
        await FSMContext(state.storage, replace(state.key, chat_id=gone.telegram_id, user_id=gone.telegram_id)).clear()
        await Screen(words("team.farewell")).send(talk.bot, gone.telegram_id)
    lead = talk.words("team.removed", person=gone)
    await talk.show(screens.overview(talk.voice, await team.of(creator_id, services.now()), lead))


def _voice_of(person: Profile, talk: Talk) -> Voice:
    return replace(talk.voice, words=Words(person.language))
