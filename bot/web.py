"""The web server's own routes. A webhook is verified, stored, and only then acknowledged."""

import hmac
import json
from collections.abc import Collection
from functools import partial

from aiohttp import web

from billing import inbox
from billing.ports import Event
from billing.rehearsal.conducting import note_webhook
from billing.services import Services
from billing.stripe.events import BadEvent, verified_event
from billing.work.batching import Batcher
from bot.telegram.updates import RawUpdate, Updates

LARGEST_BODY = 1024 * 1024
FLOOD, GIVING_WAY_SECONDS = 4, 0.1
"""Webhooks that come this many to a commit can fill the processor. Slower answers thin them while someone waits."""
STRIPE_WEBHOOK = "/webhooks/stripe"
TELEGRAM_WEBHOOK = "/webhooks/telegram"


def application(
    services: Services, updates: Updates, stripe_secrets: Collection[str], telegram_secret: str
) -> web.Application:
    stripe_events = Batcher[Event](partial(inbox.store_events, services))
    telegram_updates = Batcher[RawUpdate](updates.store)

    async def from_stripe(request: web.Request) -> web.Response:
        try:
            event = verified_event(await request.read(), request.headers.get("Stripe-Signature", ""), stripe_secrets)
        except BadEvent as error:
            raise web.HTTPBadRequest(text=str(error)) from None
        if await stripe_events.write(event) >= FLOOD and services.urgent_work:
            await services.clock.sleep(GIVING_WAY_SECONDS)
        await note_webhook(services, event)
        return web.Response(text="Stored.")

    async def from_telegram(request: web.Request) -> web.Response:
        given = request.headers.get("X-Telegram-Bot-Api-Secret-Token", "")
        if not (given.isascii() and hmac.compare_digest(given, telegram_secret)):
            raise web.HTTPForbidden(text="The secret token is missing or wrong.")
        try:
            update = json.loads(await request.read())
        except (ValueError, RecursionError):
            raise web.HTTPBadRequest(text="The body is not JSON.") from None
        if not (isinstance(update, dict) and isinstance(update.get("update_id"), int)):
            raise web.HTTPBadRequest(text="The body is not an update.")
        await telegram_updates.write(update)
        return web.Response()

    app = web.Application(client_max_size=LARGEST_BODY)
    app.router.add_post(STRIPE_WEBHOOK, from_stripe)
    app.router.add_post(TELEGRAM_WEBHOOK, from_telegram)
    return app
