"""Putting Doorkeep together. Only the settings and the clock tell a real one from one in the sandbox."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial

from aiogram import Bot
from aiogram.fsm.storage.base import BaseStorage
from aiohttp import web as aiohttp_web

import miniapp
from billing import installation, jobs
from billing.links import Links
from billing.ports import Clock, TryLater
from billing.records import database
from billing.services import Services
from billing.stripe import client as stripe_client
from billing.stripe.clocks import StripeClocks
from billing.stripe.collector import StripeCollector
from billing.stripe.own_sales import StripeOwnSales
from billing.work.pacing import Pacer
from billing.work.worker import Worker
from bot import data, dialogs, keys, turns, web
from bot.doctor import examining, public
from bot.mail import SmtpMailer
from bot.monitoring import Monitor
from bot.settings import BadSettings, Settings
from bot.telegram import client as telegram_client
from bot.telegram import updates as telegram_updates
from bot.telegram.door import TelegramDoor
from bot.telegram.herald import TelegramHerald
from bot.telegram.messenger import TelegramMessenger
from bot.telegram.pacing import Paced
from bot.telegram.prompter import TelegramPrompter
from bot.telegram.reporter import TelegramReporter
from handlers import menus
from handlers.dispatching import dispatcher

MOST_WAITS = 30

Identify = Callable[[], Awaitable[str]]


@dataclass(frozen=True)
class Doorkeep:
    services: Services
    worker: Worker
    app: aiohttp_web.Application
    bot: Bot
    updates: telegram_updates.Updates


@asynccontextmanager
async def assembled(settings: Settings, clock: Clock) -> AsyncIterator[Doorkeep]:
    """Ready to run, from this task or one that it starts: the database is open for no other."""
    async with AsyncExitStack() as stack:
        secret = keys.Keys(data.secret_key(settings))
        start = partial(installation.start, live=settings.live, owner_ids=settings.owner_ids, now=clock.now())
        services, bot, storage = await _connect(stack, settings, clock, secret, start)
        stack.push_async_callback(_note_stop, services)
        routing = dispatcher(services, storage, partial(examining.from_inside, settings, clock))
        updates = telegram_updates.Updates(services, bot, routing, secret.cipher)

        app = web.application(services, updates, settings.stripe_webhook_secret, secret.telegram_webhook)
        hosts = miniapp.Hosts(settings.stripe_api_url, settings.telegram_api_url)
        app.add_subapp("/app/", miniapp.application(services, bot.token, settings.stripe_publishable_key, hosts))
        worker = jobs.worker_for(services, updates.read)
        bot.session.middleware(token := telegram_client.TokenWatch())
        Monitor(services, worker, updates, token, settings).attach(app)
        app.router.add_get(public.PULSE, public.answer_with_pulse)

        await _introduce(bot, settings, updates.wanted, secret.telegram_webhook)
        yield Doorkeep(services, worker, app, bot, updates)


@asynccontextmanager
async def visiting(settings: Settings, clock: Clock) -> AsyncIterator[Services]:
    """For a command that works beside `serve`: it takes no updates, and does not count as a start."""
    await data.insist_on_database(settings)
    async with AsyncExitStack() as stack:
        secret = keys.Keys(data.secret_key(settings))
        services, *_ = await _connect(
            stack, settings, clock, secret, partial(installation.recognise, live=settings.live)
        )
        with data.in_database(settings):
            yield services


async def _connect(
    stack: AsyncExitStack, settings: Settings, clock: Clock, secret: keys.Keys, identify: Identify
) -> tuple[Services, Bot, BaseStorage]:
    await stack.enter_async_context(data.opened(settings))
    bot = await stack.enter_async_context(telegram_client.connected(settings.bot_token, settings.telegram_api_url))
    links = Links(settings.public_url, await _username(bot), secret.links)
    installation_id = await _identified(settings, identify)
    storage = await stack.enter_async_context(dialogs.opened(settings.redis_url))  # It also checks REDIS_URL.
    pacer = Pacer(clock, await stack.enter_async_context(turns.opened(settings.redis_url, installation_id)))
    bot.session.middleware(Paced(pacer))
    stripe = await stack.enter_async_context(
        stripe_client.connected(settings.stripe_secret_key, settings.stripe_api_url, pacer)
    )
    services = Services(
        installation_id=installation_id,
        bot_id=bot.id,
        clock=clock,
        collector=StripeCollector(stripe),
        door=TelegramDoor(bot),
        messenger=TelegramMessenger(bot, links),
        reporter=TelegramReporter(bot, links),
        own_sales=StripeOwnSales(stripe),
        herald=TelegramHerald(bot, links),
        mailer=SmtpMailer(settings.smtp_url, links) if settings.smtp_url else None,
        links=links,
        test_clocks=StripeClocks(stripe),
        prompter=TelegramPrompter(bot, links),
    )
    return services, bot, storage


async def _introduce(bot: Bot, settings: Settings, wanted: list[str], webhook_secret: str) -> None:
    await menus.publish(bot)
    if settings.telegram_mode == "webhook":
        address = settings.public_url + web.TELEGRAM_WEBHOOK
        await _in_turn(lambda: bot.set_webhook(address, allowed_updates=wanted, secret_token=webhook_secret))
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


async def _note_stop(services: Services) -> None:
    with suppress(*database.ERRORS):  # The last heartbeat stands in for it.
        await installation.note_alive(services)


async def _username(bot: Bot) -> str:
    try:
        return (await bot.get_me()).username or ""
    except telegram_client.TokenRejected:
        raise BadSettings("BOT_TOKEN was rejected by Telegram. @BotFather shows the current one.") from None


async def _identified(settings: Settings, identify: Identify) -> str:
    try:
        with data.in_database(settings):
            return await identify()
    except installation.NeverStarted:
        raise BadSettings(f"Doorkeep has never served from the database in {settings.database_setting}.") from None
    except installation.WrongMode:
        key, held = ("live", "test") if settings.live else ("test", "live")
        raise BadSettings(
            f"STRIPE_SECRET_KEY is a {key} key, but the database holds {held} data. "
            f"Give each its own {settings.database_setting}, or run `doorkeep init` with the live keys."
        ) from None
