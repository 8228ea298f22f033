"""What the stand-ins lack of a real service: distance, and a rate limit."""

import asyncio
import re
import time
from collections import defaultdict, deque
from dataclasses import dataclass

from aiohttp import web
from aiohttp.typedefs import Handler

TELEGRAM_LIMIT = 30
STRIPE_LIMIT = 100
ENDPOINT_LIMIT = 25


@dataclass(frozen=True)
class Arrival:
    at: float
    method: str
    path: str
    text: str
    """Its query and its body, still encoded."""
    account: str = ""
    """The connected account that a call to Stripe is made on."""


class Gate:
    """It lets everything through at once, until it is closed."""

    def __init__(self, app: web.Application) -> None:
        self.arrivals: list[Arrival] = []
        self.refusals = 0
        self._latency: float | None = None
        app.middlewares.append(self._middleware)

    def close(self, *, latency: float) -> None:
        self._latency = latency

    @web.middleware
    async def _middleware(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if self._latency is None:
            return await handler(request)
        at, account = time.monotonic(), request.headers.get("Stripe-Account", "")
        arrival = Arrival(at, request.method, request.path, request.query_string + await request.text(), account)
        if refusal := self.refusal_of(arrival):
            self.refusals += 1
        else:
            self.arrivals.append(arrival)
        response = refusal or await handler(request)
        await asyncio.sleep(arrival.at + self._latency - time.monotonic())
        return response

    def refusal_of(self, arrival: Arrival) -> web.Response | None:
        raise NotImplementedError


class TelegramGate(Gate):
    """No more than 30 messages from a bot in any one second, which is the strictest reading of the limit."""

    def __init__(self, app: web.Application) -> None:
        super().__init__(app)
        self._latest: defaultdict[str, deque[float]] = defaultdict(lambda: deque(maxlen=TELEGRAM_LIMIT))

    @property
    def messages(self) -> list[Arrival]:
        return [arrival for arrival in self.arrivals if _is_message(arrival)]

    def refusal_of(self, arrival: Arrival) -> web.Response | None:
        if not _is_message(arrival):
            return None
        latest = self._latest[arrival.path]  # The path holds the bot's token.
        if len(latest) < TELEGRAM_LIMIT or arrival.at - latest[0] >= 1:
            latest.append(arrival.at)
            return None
        error = {"error_code": 429, "description": "Too Many Requests: retry after 1", "parameters": {"retry_after": 1}}
        return web.json_response({"ok": False, **error}, status=429)


class StripeGate(Gate):
    """A token bucket for each account and one for each of its endpoints. Each holds one second's calls."""

    def __init__(self, app: web.Application) -> None:
        super().__init__(app)
        self._full_at: defaultdict[str, float] = defaultdict(float)

    def refusal_of(self, arrival: Arrival) -> web.Response | None:
        endpoint = arrival.method + re.sub(r"/[a-z]+_\w{24}", "", arrival.path)
        limits = {arrival.account: STRIPE_LIMIT, arrival.account + endpoint: ENDPOINT_LIMIT}
        after = {name: max(self._full_at[name], arrival.at) + 1 / limit for name, limit in limits.items()}
        if max(after.values()) - arrival.at <= 1:
            self._full_at.update(after)
            return None
        error = {"type": "invalid_request_error", "code": "rate_limit", "message": "Too many requests."}
        return web.json_response({"error": error}, status=429)


def _is_message(arrival: Arrival) -> bool:
    return arrival.path.endswith("/sendMessage")
