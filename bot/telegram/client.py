"""Connecting to Telegram. Silence from it becomes `TryLater`, whoever made the call."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import timedelta
from functools import cache
from typing import Any

from aiogram import Bot
from aiogram.client.default import DefaultBotProperties
from aiogram.client.session.aiohttp import AiohttpSession
from aiogram.client.session.middlewares.base import BaseRequestMiddleware, NextRequestMiddlewareType
from aiogram.client.telegram import PRODUCTION, TelegramAPIServer
from aiogram.exceptions import (
    ClientDecodeError,
    TelegramAPIError,
    TelegramBadRequest,
    TelegramConflictError,
    TelegramForbiddenError,
    TelegramMigrateToChat,
    TelegramNotFound,
    TelegramRetryAfter,
    TelegramUnauthorizedError,
)
from aiogram.methods import GetMe, Response, TelegramMethod
from aiogram.methods.base import TelegramType

from billing.operations.vitals import API_ERRORS
from billing.ports import TryLater

TIMEOUT_SECONDS = 20
REFUSALS = TelegramBadRequest, TelegramForbiddenError, TelegramMigrateToChat
"""The errors that are an answer. No other gets past the client."""
_REJECTIONS = TelegramUnauthorizedError, TelegramNotFound


class TokenRejected(TryLater):
    pass


@asynccontextmanager
async def connected(token: str, api_url: str | None) -> AsyncIterator[Bot]:
    """Creators' bots share its session, which has no limit on connections, so that no bot waits for another's."""
    session = AiohttpSession(api=TelegramAPIServer.from_base(api_url) if api_url else PRODUCTION, limit=0)
    session.timeout = TIMEOUT_SECONDS
    defaults = DefaultBotProperties(parse_mode="HTML", link_preview_is_disabled=True)
    session.middleware(_SilenceAsTryLater())
    async with Bot(token, session, defaults) as bot:
        yield bot


class _SilenceAsTryLater(BaseRequestMiddleware):
    async def __call__(
        self, make_request: NextRequestMiddlewareType[TelegramType], bot: Bot, method: TelegramMethod[TelegramType]
    ) -> Response[TelegramType]:
        _keep_reply_model(method.__returning__)
        try:
            return await make_request(bot, method)
        except REFUSALS:
            raise
        except (TelegramAPIError, ClientDecodeError) as error:
            API_ERRORS.labels("telegram").inc()
            raise _silence(error) from None


class TokenWatch(BaseRequestMiddleware):
    """A bot on a webhook has no other way to notice that it is dead."""

    rejected = False
    """The shared bot's."""

    def __init__(self, shared_bot_id: int, doubt: Callable[[int], Awaitable[None]]) -> None:
        self._shared_bot_id = shared_bot_id
        self._doubt = doubt

    async def __call__(
        self, make_request: NextRequestMiddlewareType[TelegramType], bot: Bot, method: TelegramMethod[TelegramType]
    ) -> Response[TelegramType]:
        try:
            reply = await make_request(bot, method)
        except _REJECTIONS:
            self.rejected |= bot.id == self._shared_bot_id
            if not isinstance(method, GetMe):  # That tries a pasted token, which can bear the id of anyone's bot.
                await self._doubt(bot.id)
            raise
        self.rejected &= bot.id != self._shared_bot_id
        return reply


def _silence(error: Exception) -> TryLater:
    if isinstance(error, TelegramRetryAfter):
        return TryLater("Telegram asked us to slow down", after=timedelta(seconds=error.retry_after))
    if isinstance(error, TelegramConflictError):
        return TryLater("Another process is asking Telegram for this bot's updates", after=timedelta(seconds=1))
    if isinstance(error, _REJECTIONS):
        return TokenRejected("Telegram rejected the bot's token")
    return TryLater(f"Telegram gave no usable answer ({type(error).__name__})")


@cache
def _keep_reply_model(result: Any) -> object:
    """aiogram names this model at every call, and pydantic, which holds it weakly, spends 30 ms rebuilding it."""
    return Response[result]
