"""From an update to its handler: who is asking, and what they hear when it goes wrong."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import structlog
from aiogram import Dispatcher, F, Router
from aiogram.exceptions import TelegramForbiddenError
from aiogram.filters import MagicData
from aiogram.fsm.storage.base import BaseStorage
from aiogram.types import CallbackQuery, TelegramObject, User

from billing import people
from billing.errors import Denied
from billing.ports import TryLater
from billing.services import Services
from billing.views import Profile
from handlers import changes, fallback
from handlers.buyer import joining, memberships, welcome
from handlers.creator import alerts, connecting, holds, offer_dialog, offers, policy_dialog
from handlers.screens.screen import Voice
from handlers.talk import Talk
from locales import Words

Handler = Callable[[TelegramObject, dict[str, Any]], Awaitable[Any]]
log = structlog.get_logger()


def dispatcher(services: Services, storage: BaseStorage) -> Dispatcher:
    """Only messages from private chats may be fed to it."""
    root = Dispatcher(storage=storage, services=services)
    root.chat_join_request.outer_middleware(_introduce)
    creators = Router()
    for asked in ("message", "callback_query"):
        root.observers[asked].outer_middleware(_introduce)
        root.observers[asked].outer_middleware(_converse)
        creators.observers[asked].filter(MagicData(F.creator_id))
    creators.include_routers(
        connecting.router(),
        offers.router(),
        alerts.router(),
        holds.router(),
        offer_dialog.router(),
        policy_dialog.router(),
    )
    root.include_routers(
        welcome.router(), memberships.router(), joining.router(), creators, changes.router(), fallback.router()
    )
    return root


async def _introduce(handle: Handler, event: TelegramObject, data: dict[str, Any]) -> None:
    services: Services = data["services"]
    user: User = data["event_from_user"]
    language = user.language_code or ""
    await people.meet(Profile(user.id, user.full_name, user.username, language))
    pressed = event if isinstance(event, CallbackQuery) else None
    data["talk"] = Talk(data["bot"], user.id, Voice(Words(language), services.links), pressed)
    data["creator_id"] = await people.creator_run_by(user.id)
    with suppress(TelegramForbiddenError):  # They have blocked the bot since.
        await handle(event, data)


async def _converse(handle: Handler, event: TelegramObject, data: dict[str, Any]) -> None:
    """A person is told at once what went wrong. Their request is not tried again later, when they expect nothing."""
    talk: Talk = data["talk"]
    await people.heard_from(data["services"], talk.user_id)
    try:
        await handle(event, data)
    except Denied as denied:
        await talk.remark(denied.why)
    except TryLater:
        await talk.remark("error.try_later")
    except TelegramForbiddenError:
        raise
    except Exception:
        log.exception("a handler failed")
        await talk.remark("error.unexpected")
    await talk.acknowledge()
