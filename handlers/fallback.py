"""Whatever no other handler wants."""

from aiogram import F, Router
from aiogram.filters import Command

from handlers.menus import CREATOR_COMMANDS
from handlers.talk import Talk


def router() -> Router:
    router = Router()
    router.message.register(creators_only, Command(*CREATOR_COMMANDS, ignore_case=True))
    router.message.register(not_understood, ~F.write_access_allowed)
    router.callback_query.register(dead_button)
    return router


async def creators_only(_: object, talk: Talk) -> None:
    await talk.say("fallback.not_creator")


async def not_understood(_: object, talk: Talk, creator_id: int | None) -> None:
    await talk.say("fallback.creator" if creator_id else "fallback.buyer")


async def dead_button(_: object, talk: Talk) -> None:
    await talk.remark("fallback.button")
