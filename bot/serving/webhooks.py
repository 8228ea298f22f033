"""Stripe's and Telegram's webhooks. Each is verified, stored, and only then acknowledged."""

import hmac
import json
from collections.abc import Callable, Collection
from functools import cache, partial

from aiohttp import web

from billing.inbox.events import store_webhooks
from billing.platform import whose
from billing.ports import Event
from billing.services import Shared
from billing.stripe.events import BadEvent, verified_event
from billing.work.batching import Batcher
from bot.keys import Keys
from bot.telegram.updates import RawUpdate, Updates
from bot.telegram.webhook import TELEGRAM_WEBHOOK

LARGEST_BODY = 1024 * 1024
FLOOD, GIVING_WAY_SECONDS = 4, 0.1
"""One account's webhooks that come this many to a commit can fill the processor, and slower answers thin them.

A connected account's always give way, since a neighbour's payer is known of only once their webhook has got through.
"""
STRIPE_WEBHOOK = "/webhooks/stripe"


def application(
    shared: Shared,
    updates: Updates,
    updates_of: Callable[[int, int], Updates],
    stripe_secrets: Collection[str],
    keys: Keys,
) -> web.Application:
    telegram_updates = Batcher[RawUpdate](updates.store)

    @cache
    def events_of(account: str) -> Batcher[Event]:
        return Batcher(partial(store_webhooks, shared, account))

    async def from_stripe(request: web.Request) -> web.Response:
        try:
            event = verified_event(await request.read(), request.headers.get("Stripe-Signature", ""), stripe_secrets)
        except BadEvent as error:
            raise web.HTTPBadRequest(text=str(error)) from None
        is_flood = await events_of(event.account).write(event) >= FLOOD
        if is_flood and (event.account or shared.urgent_work or shared.hurried):
            await shared.clock.sleep(GIVING_WAY_SECONDS)
        return web.Response(text="Stored.")

    async def to_the_shared_bot(request: web.Request) -> web.Response:
        update = await _update_in(request, keys.telegram_webhook)
        await updates.answer_at_once(update)
        await telegram_updates.write(update)
        return web.Response()

    async def to_an_own_bot(request: web.Request) -> web.Response:
        """What comes for a bot that is no longer anyone's is dropped, or Telegram would go on sending it."""
        bot_id = int(request.match_info["bot_id"])
        update = await _update_in(request, keys.webhook_of(bot_id))
        if creator_id := await whose.bot(bot_id):
            theirs = updates_of(creator_id, bot_id)
            await theirs.answer_at_once(update)
            await theirs.store([update])
        return web.Response()

    app = web.Application(client_max_size=LARGEST_BODY)
    app.router.add_post(STRIPE_WEBHOOK, from_stripe)
    app.router.add_post(TELEGRAM_WEBHOOK, to_the_shared_bot)
    app.router.add_post(TELEGRAM_WEBHOOK + "/{bot_id:[0-9]{1,18}}", to_an_own_bot)
    return app


async def _update_in(request: web.Request, secret: str) -> RawUpdate:
    given = request.headers.get("X-Telegram-Bot-Api-Secret-Token", "")
    if not (given.isascii() and hmac.compare_digest(given, secret)):
        raise web.HTTPForbidden(text="The secret token is missing or wrong.")
    try:
        update = json.loads(await request.read())
    except (ValueError, RecursionError):
        raise web.HTTPBadRequest(text="The body is not JSON.") from None
    if not (isinstance(update, dict) and isinstance(update.get("update_id"), int)):
        raise web.HTTPBadRequest(text="The body is not an update.")
    return update
