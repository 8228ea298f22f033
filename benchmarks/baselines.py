"""The two webhook handlers that Doorkeep's is compared with. Each runs as a process of its own."""

import asyncio
import gc
import json
import os
import sys

import stripe
from aiohttp import web
from tortoise import Tortoise, fields
from tortoise.models import Model


class Received(Model):
    key = fields.CharField(max_length=255, unique=True)
    customer = fields.CharField(max_length=255)


async def naive(request: web.Request) -> web.Response:
    """The usual one. Like Doorkeep it keeps only the ids, in SQLite at WAL and synchronous=FULL."""
    body, signature = await request.read(), request.headers["Stripe-Signature"]
    event = stripe.Webhook.construct_event(body, signature, os.environ["SECRET"])
    await Received.create(key=event.id, customer=event.data.object["customer"])
    return web.Response(text="Stored.")


async def bare(request: web.Request) -> web.Response:
    """It verifies and parses, and stores nothing."""
    body = await request.text()
    stripe.WebhookSignature.verify_header(body, request.headers["Stripe-Signature"], os.environ["SECRET"], 300)
    json.loads(body)
    return web.Response(text="Stored.")


async def main(name: str) -> None:
    gc.freeze()
    await Tortoise.init(db_url="sqlite://received.sqlite3", modules={"models": [__name__]})
    await Tortoise.generate_schemas()
    app = web.Application()
    app.router.add_post("/webhooks/stripe", {"naive": naive, "bare": bare}[name])
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", int(os.environ["PORT"])).start()
    print("serving", flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
