"""Delivering events: only when asked, and as unreliably as asked."""

import json
import random
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

import aiohttp
import stripe
from yarl import URL

from sandbox.stripe.model import endpoints
from sandbox.stripe.model.resources import Event, Json, WebhookEndpoint
from sandbox.stripe.model.store import DAY, HOUR, Store

RETRY_DELAYS = (60, HOUR, 3 * HOUR, 8 * HOUR, 12 * HOUR, DAY, DAY)
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


@dataclass
class _Delivery:
    event: Event
    endpoint: WebhookEndpoint
    failures: int = 0
    retry_at: int = 0


class Webhooks:
    def __init__(self, store: Store, seed: int) -> None:
        self.duplicate = False
        self.shuffle = False
        self.drop = False
        self.most_delay_seconds = 0
        """Each new event is kept back for up to this long."""
        self.lost_at: datetime | None = None
        """When a delivery was last dropped, refused or kept back."""
        self.aliases: dict[str, str] = {}
        """Public origins, and the loopback origins that stand for them. Nothing is ever sent off this machine."""
        self._store = store
        self._random = random.Random(seed)
        self._queue: list[_Delivery] = []
        self._failed: list[_Delivery] = []
        self._session: aiohttp.ClientSession | None = None
        store.listeners.append(self._enqueue)

    def add_endpoint(self, url: str, event_types: Iterable[str] = ("*",), connect: bool = False) -> str:
        """Subscribe `url` to the platform's events, or to its connected accounts', and return its signing secret."""
        fields = {"url": url, "enabled_events": list(event_types), "api_version": stripe.api_version}
        return endpoints.create(self._store, fields, connect=connect).secret

    async def post(self, event: Json, *, connect: bool = False, url: str | None = None) -> int:
        """Sign any body and send it now to the newest such endpoint. Returns the status, or 0 if there was none."""
        for endpoint in reversed(self._store.all(WebhookEndpoint)):
            if endpoint.is_connect == connect and url in (None, endpoint["url"]) and self._is_local(endpoint):
                return await self._post(endpoint, event)
        raise LookupError("There is no such endpoint on this machine.")

    @property
    def pending(self) -> int:
        """Deliveries that `deliver` would try now. A failed one is not counted until its retry is due."""
        self.release_retries()
        return len(self._queue)

    async def deliver(self) -> int:
        """Send what is queued, and return the number of requests made."""
        self.release_retries()
        batch, self._queue = [each for each in self._queue if self._is_deliverable(each)], []
        sends = batch * (2 if self.duplicate else 1)
        if self.shuffle:
            self._random.shuffle(sends)
        accepted = {
            id(delivery) for delivery in sends if 200 <= await self._post(delivery.endpoint, delivery.event) < 300
        }
        for delivery in batch:
            if id(delivery) in accepted:
                delivery.event["pending_webhooks"] -= 1
            else:
                self._retry_later(delivery)
        return len(sends)

    def next_retry(self) -> int | None:
        return min((delivery.retry_at for delivery in self._failed), default=None)

    def release_retries(self) -> None:
        now = self._store.clock.unix()
        self._queue += [delivery for delivery in self._failed if delivery.retry_at <= now]
        self._failed = [delivery for delivery in self._failed if delivery.retry_at > now]

    async def close(self) -> None:
        if self._session is not None:
            await self._session.close()
            self._session = None

    def _enqueue(self, event: Event) -> None:
        if self._store.holder_of(event.id).disconnected:
            return
        recipients = [each for each in self._store.all(WebhookEndpoint) if endpoints.wants(each, event)]
        event["pending_webhooks"] = len(recipients)
        if self.drop:
            self.lost_at = self._store.clock.now()
        elif self.most_delay_seconds:
            self.lost_at = self._store.clock.now()
            send_at = self._store.clock.unix() + self._random.randint(1, self.most_delay_seconds)
            self._failed += [_Delivery(event, endpoint, retry_at=send_at) for endpoint in recipients]
        else:
            self._queue += [_Delivery(event, endpoint) for endpoint in recipients]

    def _is_deliverable(self, delivery: _Delivery) -> bool:
        endpoint = delivery.endpoint
        listening = self._store.find(endpoint.id) is not None and endpoint["status"] == "enabled"
        return listening and not self.drop and self._is_local(endpoint)

    def _is_local(self, endpoint: WebhookEndpoint) -> bool:
        return URL(self._address(endpoint)).host in _LOOPBACK

    def _address(self, endpoint: WebhookEndpoint) -> str:
        url = URL(endpoint["url"])
        origin = str(url.origin())
        return self.aliases.get(origin, origin) + url.raw_path_qs

    async def _post(self, endpoint: WebhookEndpoint, event: Json) -> int:
        self._session = self._session or aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=20))
        body = json.dumps(event)
        # The SDK checks a signature's age against the real clock, so this is signed with wall time.
        signature = stripe.WebhookSignature.generate_signature_header(body, endpoint.secret)
        headers = {"Content-Type": "application/json; charset=utf-8", "Stripe-Signature": signature}
        address = self._address(endpoint)
        try:
            async with self._session.post(address, data=body, headers=headers, allow_redirects=False) as response:
                await response.read()
                return response.status
        except (aiohttp.ClientError, TimeoutError):
            return 0

    def _retry_later(self, delivery: _Delivery) -> None:
        self.lost_at = self._store.clock.now()
        if delivery.failures < len(RETRY_DELAYS):
            delivery.retry_at = self._store.clock.unix() + RETRY_DELAYS[delivery.failures]
            delivery.failures += 1
            self._failed.append(delivery)
