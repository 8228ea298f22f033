"""What Telegram and Stripe say about an answer.

Each call has an event loop of its own, because Ctrl-C would not interrupt a prompt inside one.
"""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

from aiogram import Bot

from billing.stripe import client as stripe_client
from billing.stripe import setup
from bot.serving.webhooks import STRIPE_WEBHOOK
from bot.settings import is_live
from bot.setup.questions import WrongAnswer
from bot.telegram import client as telegram_client

T = TypeVar("T")


def bot_token(token: str, *, api_url: str | None) -> str:
    try:
        me = _at_telegram(token, api_url, lambda bot: bot.get_me())
    except (telegram_client.TokenRejected, *telegram_client.REFUSALS):
        raise WrongAnswer("Telegram rejected this token. @BotFather shows the current one under /mybots.") from None
    print(f"  This is @{me.username}.")
    return token


def owner_ids(ids: tuple[int, ...], *, token: str, api_url: str | None) -> str:
    """Telegram tells a bot only about the people it has met, so an unknown id may still be right."""

    async def introduce(bot: Bot) -> None:
        for owner_id in ids:
            try:
                print(f"  {owner_id} is {(await bot.get_chat(owner_id)).full_name}.")
            except telegram_client.REFUSALS:
                print(f"  {owner_id} has not started the bot yet, so Telegram cannot say who that is.")

    _at_telegram(token, api_url, introduce)
    return ",".join(map(str, ids))


def secret_key(key: str, *, live_data: bool | None, api_url: str | None) -> str:
    if live_data and not is_live(key):
        raise WrongAnswer(
            "This is a test key, and the database holds live members, so give a live one. "
            "To test again, set up another bot in another folder."
        )
    at_stripe(key, api_url, setup.check_key)
    print(f"  Stripe accepts this {_mode_of(key)} key.")
    return key


def publishable_key(key: str, *, secret_key: str) -> str:
    if is_live(key) != is_live(secret_key):
        raise WrongAnswer(f"The secret key is a {_mode_of(secret_key)} key, and this is a {_mode_of(key)} key.")
    return key


def public_url(
    url: str, *, secret_key: str, held: list[str], platform: bool, api_url: str | None
) -> tuple[str, setup.Registration]:
    """Stripe judges an address only by being asked to register it."""
    register = partial(setup.register, url=url + STRIPE_WEBHOOK, held=held, platform=platform)
    return url, at_stripe(secret_key, api_url, register)


def at_stripe(key: str, api_url: str | None, call: Callable[[Any], Awaitable[T]]) -> T:
    async def run() -> T:
        async with stripe_client.connected(key, api_url) as client:
            return await call(client)

    try:
        return asyncio.run(run())
    except setup.Rejected as why:
        raise WrongAnswer(f"{why}.") from None


def _mode_of(stripe_key: str) -> str:
    return "live" if is_live(stripe_key) else "test"


def _at_telegram(token: str, api_url: str | None, call: Callable[[Bot], Awaitable[T]]) -> T:
    async def run() -> T:
        async with telegram_client.connected(token, api_url) as bot:
            return await call(bot)

    return asyncio.run(run())
