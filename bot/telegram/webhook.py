"""Telling Telegram where a bot's updates should go."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from aiogram import Bot

from billing.ports import TryLater
from bot.keys import Keys
from bot.settings import Settings
from bot.telegram.updates import WANTED

TELEGRAM_WEBHOOK = "/webhooks/telegram"
MOST_WAITS = 30


@dataclass(frozen=True)
class Destination:
    url: str
    """Empty while we poll."""
    secret: str = field(repr=False)


def destination(settings: Settings, keys: Keys, own_bot_id: int | None = None) -> Destination:
    return Destination(url(settings, own_bot_id), keys.webhook_of(own_bot_id) if own_bot_id else keys.telegram_webhook)


def url(settings: Settings, own_bot_id: int | None) -> str:
    path = f"{TELEGRAM_WEBHOOK}/{own_bot_id}" if own_bot_id else TELEGRAM_WEBHOOK
    return settings.public_url + path if settings.telegram_mode == "webhook" else ""


async def direct(bot: Bot, to: Destination) -> None:
    if to.url:
        await _in_turn(lambda: bot.set_webhook(to.url, allowed_updates=WANTED, secret_token=to.secret))
    else:
        await _in_turn(bot.delete_webhook)


async def _in_turn(call: Callable[[], Awaitable[object]]) -> object:
    """Telegram takes one change of webhook a second, and several processes can start together."""
    for _ in range(MOST_WAITS):
        try:
            return await call()
        except TryLater as busy:
            if busy.after is None:
                raise
            await asyncio.sleep(busy.after.total_seconds())
    return await call()
