"""/doctor: everything that can be silently wrong, and how to fix it."""

from aiogram import Router
from aiogram.filters import Command

from billing.doctor.findings import Examine
from billing.services import Services
from handlers.screens import doctor
from handlers.talk import Talk


def router() -> Router:
    router = Router()
    router.message.register(show, Command("doctor", ignore_case=True))
    return router


async def show(_: object, talk: Talk, services: Services, examine: Examine) -> None:
    await talk.say("doctor.checking")
    await talk.send(doctor.report(talk.words, await examine(services.creator)))
