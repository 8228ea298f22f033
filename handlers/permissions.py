"""Who may use a handler. Roles are read afresh for each update, so a removal takes effect at once."""

from collections.abc import Awaitable, Callable, Set
from typing import Any

from aiogram import Router
from aiogram.dispatcher.event.bases import SkipHandler
from aiogram.dispatcher.flags import get_flag
from aiogram.types import TelegramObject

from billing.roster.people import Role
from handlers.talk import Talk

Handler = Callable[[TelegramObject, dict[str, Any]], Awaitable[Any]]

OWNERS_ONLY = {"owners_only": True}
"""The flags of a handler that assistants may not use, in a router that they may."""


def only_for(roles: Set[Role], *routers: Router, house: bool | None = None) -> Router:
    """An assistant is told why not. To a buyer these handlers do not exist, except for their commands.

    On a platform, `house` keeps them for the operators' team, or from it.
    """

    async def guard(handle: Handler, event: TelegramObject, data: dict[str, Any]) -> None:
        talk: Talk = data["talk"]
        if data["role"] is not Role.BUYER and house not in (None, data["services"].creator.is_house):
            await talk.remark("platform.operators_only" if house else "platform.not_for_operators")
        elif data["role"] in ({Role.OWNER} if get_flag(data, "owners_only") else roles):
            await handle(event, data)
        elif data["role"] is Role.ASSISTANT:
            await talk.remark("team.owners_only")
        elif "command" in data:
            await talk.say("fallback.not_creator")
        else:
            raise SkipHandler

    guarded = Router()
    guarded.message.middleware(guard)
    guarded.callback_query.middleware(guard)
    guarded.include_routers(*routers)
    return guarded
