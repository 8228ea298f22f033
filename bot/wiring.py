"""Putting Doorkeep together. Only the settings and the clock tell a real one from one in the sandbox."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial

from aiogram import Bot
from aiogram.fsm.storage.base import BaseStorage
from aiohttp import web

import miniapp
from billing import creators, jobs
from billing.inbox.items import Reader
from billing.links import Links
from billing.operations import installation
from billing.platform import own_bots
from billing.platform.values import Platform
from billing.ports import Clock
from billing.records import database
from billing.services import Shared
from billing.stripe import client as stripe_client
from billing.stripe.accounts import StripeAccounts
from billing.work.pacing import Pacer
from billing.work.worker import Worker
from bot import data, keys
from bot.doctor import examining, public
from bot.errors import BadSettings
from bot.outfitting import outfit
from bot.redis import dialogs, turns
from bot.serving import metrics, webhooks
from bot.serving.health import Monitor
from bot.settings import Settings
from bot.telegram import client as telegram_client
from bot.telegram import webhook
from bot.telegram.fleet import Fleet
from bot.telegram.pacing import Paced
from bot.telegram.pictures import Pictures
from bot.telegram.updates import Updates, reader
from handlers import menus
from handlers.dispatching import dispatcher

Identify = Callable[[], Awaitable[str]]


@dataclass(frozen=True)
class Doorkeep:
    shared: Shared
    links: Links
    worker: Worker
    app: web.Application
    fleet: Fleet
    updates: Updates
    """The shared bot's."""
    updates_of: Callable[[int, int], Updates]
    """A creator's own bot's, by their id and its."""
    read_update: Reader


@asynccontextmanager
async def assembled(settings: Settings, clock: Clock) -> AsyncIterator[Doorkeep]:
    """Ready to run, from this task or one that it starts: the database is open for no other."""
    async with AsyncExitStack() as stack:
        secret = keys.Keys(keys.secret_key(settings))
        start = partial(installation.start, live=settings.live, owner_ids=settings.owner_ids, now=clock.now())
        shared, links, fleet, storage = await _connect(stack, settings, clock, secret, start)
        stack.push_async_callback(_note_stop, shared)
        await _insist_on_platform(shared)
        examine = partial(examining.from_inside, settings, clock, fleet)
        routing = dispatcher(shared.platform, fleet.shared, storage, examine)
        read_update = reader(routing, secret.cipher, fleet.bot_for)
        updates_of = partial(Updates, shared, cipher=secret.cipher, bot_for=fleet.bot_for)
        updates = updates_of(shared.platform.house_id, fleet.shared.id)

        app = webhooks.application(shared, updates, updates_of, settings.stripe_webhook_secret, secret)
        _add_pages(app, settings, shared, fleet)
        worker = jobs.worker_for(shared, read_update)
        token = telegram_client.TokenWatch(fleet.shared.id, partial(own_bots.doubt, shared))
        fleet.shared.session.middleware(token)
        Monitor(shared, worker, updates, token, settings).attach(app)
        app.router.add_get("/metrics", partial(metrics.answer, shared, settings.metrics_token))
        app.router.add_get(public.PULSE, public.answer_with_pulse)

        async with creators.serving(shared, shared.platform.house_id) as house:
            await menus.publish(fleet.shared, menus.extras(house, fleet.shared))
        await webhook.direct(fleet.shared, webhook.destination(settings, secret))
        yield Doorkeep(shared, links, worker, app, fleet, updates, updates_of, read_update)


@asynccontextmanager
async def visiting(settings: Settings, clock: Clock) -> AsyncIterator[Shared]:
    """For a command that works beside `serve`: it takes no updates, and does not count as a start."""
    await data.insist_on_database(settings)
    async with AsyncExitStack() as stack:
        secret = keys.Keys(keys.secret_key(settings))
        shared, *_ = await _connect(stack, settings, clock, secret, partial(installation.recognise, live=settings.live))
        with data.in_database(settings):
            yield shared


async def _connect(
    stack: AsyncExitStack, settings: Settings, clock: Clock, secret: keys.Keys, identify: Identify
) -> tuple[Shared, Links, Fleet, BaseStorage]:
    await stack.enter_async_context(data.opened(settings))
    bot = await stack.enter_async_context(telegram_client.connected(settings.bot_token, settings.telegram_api_url))
    links, fleet = Links(settings.public_url, await _username(bot), secret.links), Fleet(bot, settings, secret)
    installation_id = await _identified(settings, identify)
    storage = await stack.enter_async_context(dialogs.opened(settings.redis_url))  # It also checks REDIS_URL.
    pacer = Pacer(clock, await stack.enter_async_context(turns.opened(settings.redis_url, installation_id)))
    bot.session.middleware(Paced(pacer))
    stripe = await stack.enter_async_context(
        stripe_client.to_all_accounts(settings.stripe_secret_key, settings.stripe_api_url, pacer)
    )
    platform = Platform(
        admission=settings.platform,
        live=settings.live,
        house_id=await creators.house_id(),
        shared_bot_id=bot.id,
        accounts=StripeAccounts(stripe.own),
        bots=fleet,
    )
    shared = Shared(installation_id, clock, platform, partial(outfit, stripe, fleet, links, settings.smtp_url))
    return shared, links, fleet, storage


def _add_pages(app: web.Application, settings: Settings, shared: Shared, fleet: Fleet) -> None:
    hosts = miniapp.Hosts(settings.stripe_api_url, settings.telegram_api_url)
    key, pictures = settings.stripe_publishable_key, Pictures(fleet, shared.clock)
    site = miniapp.Site(shared, lambda own: fleet.bot_for(own).token, pictures.of, key, hosts)
    app.add_subapp("/app/", miniapp.application(site))
    app.add_subapp("/shop/", miniapp.storefront(site))


async def _insist_on_platform(shared: Shared) -> None:
    if not shared.platform.is_on and (others := len(await creators.all_ids()) - 1):
        raise BadSettings(
            f"PLATFORM is off, but the database holds other creators ({others}), whose members depend on it. "
            "Run `doorkeep init --platform invitation`, which serves them and takes on nobody unasked."
        )


async def _note_stop(shared: Shared) -> None:
    with suppress(*database.ERRORS):  # The last heartbeat stands in for it.
        await installation.note_alive(shared)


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
    except installation.OnAnotherTeam as taken:
        raise BadSettings(
            f"OWNER_IDS names {taken}, who is on a creator's team. One account can be on only one."
        ) from None
    except installation.WrongMode:
        key, held = ("live", "test") if settings.live else ("test", "live")
        raise BadSettings(
            f"STRIPE_SECRET_KEY is a {key} key, but the database holds {held} data. "
            f"Give each its own {settings.database_setting}, or run `doorkeep init` with the live keys."
        ) from None
