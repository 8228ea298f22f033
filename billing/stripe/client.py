"""Connecting to Stripe within its rate limits, and what its errors mean."""

import re
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from typing import Any
from urllib.parse import urlsplit

import aiohttp
import stripe

from billing.ports import KeyRejected, TryLater
from billing.vitals import API_ERRORS
from billing.work.pacing import Pacer, Rate

TIMEOUT_SECONDS = 20
ALL_CALLS = Rate("stripe", 90, burst=8)
CALLS_TO_AN_ENDPOINT = 25
_OBJECT_ID = re.compile(r"(?<=/)[a-z]+_\w*[A-Z0-9]\w*")
# A body that is cut short or stalls raises aiohttp's own errors, which the SDK does not wrap.
FAILURES = (stripe.StripeError, aiohttp.ClientError, TimeoutError)


@asynccontextmanager
async def connected(
    secret_key: str, api_url: str | None, pacer: Pacer | None = None
) -> AsyncIterator[stripe.StripeClient]:
    stripe.enable_telemetry = False
    http = _PacedClient(pacer)
    addresses: Any = dict.fromkeys(("api", "connect", "files", "meter_events"), api_url) if api_url else {}
    try:
        yield stripe.StripeClient(secret_key, http_client=http, base_addresses=addresses, max_network_retries=0)
    finally:
        await http.close_async()  # type: ignore[no-untyped-call]


class _PacedClient(stripe.AIOHTTPClient):
    def __init__(self, pacer: Pacer | None) -> None:
        super().__init__(timeout=aiohttp.ClientTimeout(total=TIMEOUT_SECONDS))
        self._pacer = pacer

    async def request_async(
        self, method: str, url: str, headers: Mapping[str, str], post_data: object = None
    ) -> tuple[bytes, int, Mapping[str, str]]:
        if self._pacer:
            endpoint = _OBJECT_ID.sub("id", urlsplit(url).path)
            await self._pacer.wait(Rate(f"stripe:{method}:{endpoint}", CALLS_TO_AN_ENDPOINT, burst=1))
            await self._pacer.wait(ALL_CALLS)
        with API_ERRORS.labels("stripe").count_exceptions():
            body, status, reply_headers = await super().request_async(method, url, headers, post_data)
        if status >= 500 or status in (401, 403, 429):
            API_ERRORS.labels("stripe").inc()
        return body, status, reply_headers


@contextmanager
def answered() -> Iterator[None]:
    """For calls where any failure means the same thing: we do not know yet."""
    try:
        yield
    except FAILURES as error:
        rejected = isinstance(error, stripe.AuthenticationError | stripe.PermissionError)
        raise (KeyRejected if rejected else TryLater)(describe(error)) from None


def describe(error: Exception) -> str:
    match error:
        case stripe.AuthenticationError():
            return "Stripe rejected the secret key"  # Its own message quotes part of the key.
        case stripe.PermissionError():
            return "The Stripe key lacks a permission that Doorkeep needs"
        case stripe.StripeError(http_status=int(status)):
            return f"Stripe answered {status}: {error.user_message}"
        case _:
            return "Stripe did not answer"
