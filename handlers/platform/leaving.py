"""/leave: taking one's data and going."""

from aiogram import Router
from aiogram.filters import Command

from billing.platform import leaving, overseeing
from billing.services import Services
from handlers.buttons.figures import Export
from handlers.buttons.platform import Leave
from handlers.creator.exporting import usual_separator
from handlers.screens import leaving as screens
from handlers.screens.screen import Screen
from handlers.talk import Talk
from handlers.telling import Office


def router() -> Router:
    router = Router()
    router.message.register(leave, Command("leave", ignore_case=True))
    router.callback_query.register(leave, Leave.filter())
    return router


async def leave(_: object, talk: Talk, services: Services, office: Office, callback_data: Leave | None = None) -> None:
    """It is begun only under a question that is still true."""
    outlook = await leaving.outlook(services.creator)
    question = screens.question(talk.voice, outlook, Export(separator=usual_separator(talk.words)))
    if not services.creator.leaving:
        if callback_data is None or callback_data.mark != question.mark:
            return await talk.show(question)
        await leaving.begin(services.now())
        await office.say(await overseeing.operators(services), "platform.leaving", name=services.creator.name)
    last_day = talk.words("leave.last_day", until=outlook.last_day) if outlook.last_day else ""
    return await talk.show(Screen(talk.words("leave.under_way"), last_day))
