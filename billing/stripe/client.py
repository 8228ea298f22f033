"""Connecting to Stripe, within its rate limits."""

import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, NoReturn
from urllib.parse import urlsplit

import aiohttp
import stripe

from billing.errors import Denied, Why
from billing.operations.vitals import API_ERRORS
from billing.work.pacing import Pacer, Rate

TIMEOUT_SECONDS = 20
ALL_CALLS, CALLS_TO_AN_ENDPOINT = 90, 25
"""A second, for each account."""
_OBJECT_ID = re.compile(r"(?<=/)[a-z]+_\w*[A-Z0-9]\w*")


class Clients:
    """A client for each account, on one pool of connections."""

    def __init__(self, secret_key: str, api_url: str | None, http: stripe.HTTPClient) -> None:
        addresses: Any = dict.fromkeys(("api", "connect", "files", "meter_events"), api_url) if api_url else {}
        self._make = partial(stripe.StripeClient, secret_key, base_addresses=addresses, max_network_retries=0)
        self._http = http
        self.own = self._make(http_client=http)
        self._known = {"": self.own, None: self._make(http_client=_Unconnected())}

    def on(self, account_id: str | None) -> stripe.StripeClient:
        if account_id not in self._known:
            self._known[account_id] = self._make(http_client=self._http, stripe_account=account_id)
        return self._known[account_id]


@asynccontextmanager
async def to_all_accounts(secret_key: str, api_url: str | None, pacer: Pacer | None = None) -> AsyncIterator[Clients]:
    stripe.enable_telemetry = False
    http = _PacedClient(pacer)
    try:
        yield Clients(secret_key, api_url, http)
    finally:
        await http.close_async()  # type: ignore[no-untyped-call]


@asynccontextmanager
async def connected(
    secret_key: str, api_url: str | None, pacer: Pacer | None = None
) -> AsyncIterator[stripe.StripeClient]:
    """To the key's own account."""
    async with to_all_accounts(secret_key, api_url, pacer) as clients:
        yield clients.own


class _Unconnected(stripe.HTTPClient):
    """A call for a creator with no account must never land in the platform's."""

    name = "unconnected"

    async def request_async(self, *_: object, **__: object) -> NoReturn:
        raise Denied(Why.NO_ACCOUNT)


class _PacedClient(stripe.AIOHTTPClient):
    def __init__(self, pacer: Pacer | None) -> None:
        super().__init__(timeout=aiohttp.ClientTimeout(total=TIMEOUT_SECONDS))
        self._pacer = pacer

    async def request_async(
        self, method: str, url: str, headers: Mapping[str, str], post_data: object = None
    ) -> tuple[bytes, int, Mapping[str, str]]:
        if self._pacer:
            account, endpoint = f"stripe{headers.get('Stripe-Account', '')}", _OBJECT_ID.sub("id", urlsplit(url).path)
            await self._pacer.wait(Rate(f"{account}:{method}:{endpoint}", CALLS_TO_AN_ENDPOINT, burst=1))
            await self._pacer.wait(Rate(account, ALL_CALLS, burst=8))
        with API_ERRORS.labels("stripe").count_exceptions():
            body, status, reply_headers = await super().request_async(method, url, headers, post_data)
        if status >= 500 or status in (401, 403, 429):
            API_ERRORS.labels("stripe").inc()
        return body, status, reply_headers
