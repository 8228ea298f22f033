"""Keeping to Telegram's 30 messages a second."""

from aiogram import Bot
from aiogram.client.session.middlewares.base import BaseRequestMiddleware, NextRequestMiddlewareType
from aiogram.methods import GetStarTransactions, Response, SendDocument, SendMessage, SendPhoto, TelegramMethod
from aiogram.methods.base import TelegramType

from billing.work.pacing import Pacer, Rate

MESSAGES_A_SECOND = 26
"""The rest is room for urgent messages that go early, and for those that bunch up on the way."""
LISTINGS_A_SECOND = 20
"""Of Stars transactions. Telegram states no limit."""


class Paced(BaseRequestMiddleware):
    def __init__(self, pacer: Pacer) -> None:
        self._pacer = pacer

    async def __call__(
        self, make_request: NextRequestMiddlewareType[TelegramType], bot: Bot, method: TelegramMethod[TelegramType]
    ) -> Response[TelegramType]:
        if isinstance(method, SendMessage | SendPhoto | SendDocument):
            await self._pacer.wait(Rate(f"telegram:{bot.id}", MESSAGES_A_SECOND))
        elif isinstance(method, GetStarTransactions):
            await self._pacer.wait(Rate(f"stars:{bot.id}", LISTINGS_A_SECOND))
        return await make_request(bot, method)
