"""Whatever no other handler wants."""

from aiogram import F, Router

from billing.roster.people import Role
from handlers.talk import Talk

_HINTS = {Role.BUYER: "fallback.buyer", Role.ASSISTANT: "fallback.assistant", Role.OWNER: "fallback.creator"}


def router() -> Router:
    router = Router()
    router.message.register(not_understood, ~F.write_access_allowed, ~F.managed_bot_created)
    router.callback_query.register(dead_button)
    return router


async def not_understood(_: object, talk: Talk, role: Role) -> None:
    await talk.say(_HINTS[role])


async def dead_button(_: object, talk: Talk) -> None:
    await talk.remark("fallback.button")
