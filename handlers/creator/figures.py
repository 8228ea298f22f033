"""/stats: the headline figures."""

from aiogram import Router
from aiogram.filters import Command

from billing.figures import report
from billing.figures.values import Span
from billing.services import Services
from handlers.screens import figures as screens
from handlers.talk import Talk


def router() -> Router:
    router = Router()
    router.message.register(stats, Command("stats", ignore_case=True))
    return router


async def stats(_: object, talk: Talk, services: Services) -> None:
    figures = await report.figures(services, Span.MONTH.up_to(services.now().date()))
    await talk.send(screens.stats(talk.voice, figures))
