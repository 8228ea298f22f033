"""Connecting to Stripe, and what its errors mean."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import aiohttp
import stripe

from billing.ports import KeyRejected, TryLater

TIMEOUT_SECONDS = 20
# A body that is cut short or stalls raises aiohttp's own errors, which the SDK does not wrap.
FAILURES = (stripe.StripeError, aiohttp.ClientError, TimeoutError)


@asynccontextmanager
async def connected(secret_key: str, api_url: str | None) -> AsyncIterator[stripe.StripeClient]:
    stripe.enable_telemetry = False
    http = stripe.AIOHTTPClient(timeout=aiohttp.ClientTimeout(total=TIMEOUT_SECONDS))
    addresses: Any = dict.fromkeys(("api", "connect", "files", "meter_events"), api_url) if api_url else {}
    try:
        yield stripe.StripeClient(secret_key, http_client=http, base_addresses=addresses, max_network_retries=0)
    finally:
        await http.close_async()  # type: ignore[no-untyped-call]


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
