"""A phone hands t.me links to Telegram. From a checkout in its own tab, this hands them to the demo instead."""

import json
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

SCRIPT = Path(__file__).with_name("static") / "handover.js"


def add_to(stripe: web.Application, address: str) -> None:
    """It rides on the stand-in's Stripe.js, since Doorkeep's pages are served as they are and admit no other script."""
    script = SCRIPT.read_text(encoding="utf-8").replace('"{demo}"', json.dumps(address))

    @web.middleware
    async def append(request: web.Request, handler: Handler) -> web.StreamResponse:
        response = await handler(request)
        if request.path.endswith("/stripe.js") and isinstance(response, web.Response):
            response.text = f"{response.text}\n{script}"
        return response

    stripe.middlewares.append(append)
