"""The reader's language, and how any page tells them of a refusal."""

import re
from collections.abc import Awaitable, Callable
from enum import StrEnum, auto
from typing import Any

from aiohttp import web
from pydantic import ValidationError

from billing.errors import Denied, Why
from billing.ports import TryLater
from billing.storefront.values import ShopRefusal
from locales import Words
from locales.catalogues import languages

Handler = Callable[[web.Request], Awaitable[web.Response]]


class DashboardRefusal(StrEnum):
    NOT_AN_OWNER = auto()


_STATUS: dict[str, int] = {
    Why.BAD_LINK: 401,
    Why.USED_LINK: 401,
    DashboardRefusal.NOT_AN_OWNER: 403,
    Why.NOT_FOUND: 404,
    ShopRefusal.BAD_ADDRESS: 422,
    Why.TOO_FAST: 429,
    Why.TOO_MANY_ATTEMPTS: 429,
    ShopRefusal.BUSY_NETWORK: 429,
    ShopRefusal.BUSY_MAILBOX: 429,
    ShopRefusal.BUSY_OFFER: 429,
}
_WITHOUT_THE_BOT: dict[str, str] = {
    Why.BAD_LINK: "shop.bad_link",
    Why.USED_LINK: "shop.used_link",
    Why.NOT_FOUND: "shop.not_found",
    Why.NOT_SELLING: "shop.paused",
    Why.CANNOT_ADMIT: "shop.paused",
}
"""The usual words for these are the bot's, or send the reader to it."""
_WANTED = re.compile(r"([a-z]+)[\w-]*\s*(?:;\s*q=([01](?:\.[0-9]*)?))?")


def words_for(request: web.Request) -> Words:
    wanted = _WANTED.findall(request.headers.get("Accept-Language", "").lower())
    known = [(language, float(weight or 1)) for language, weight in wanted if language in languages()]
    best, weight = max(known, key=lambda each: each[1], default=("", 0))
    return Words(request.query.get("lang") or (best if weight else ""))


def status_of(why: StrEnum) -> int:
    return _STATUS.get(why, 409)


def on_the_web(words: Words, why: StrEnum) -> str:
    return words.plain(_WITHOUT_THE_BOT.get(why, why))


def in_json(answer: Callable[[web.Request], Awaitable[dict[str, Any]]], *, has_bot: bool = True) -> Handler:
    """Without `has_bot`, or with ?web, a refusal's words do not send the reader to Telegram."""

    async def handle(request: web.Request) -> web.Response:
        def refusal(status: int, code: str, key: str) -> web.Response:
            return web.json_response({"error": code, "message": words_for(request).plain(key)}, status=status)

        try:
            return web.json_response(await answer(request))
        except Denied as denied:
            why, in_telegram = denied.why, has_bot and "web" not in request.query
            return refusal(status_of(why), why, why if in_telegram else _WITHOUT_THE_BOT.get(why, why))
        except ValidationError:
            return refusal(400, "bad_request", "error.bad_request")
        except TryLater:
            return refusal(503, "try_later", "error.try_later")

    return handle
