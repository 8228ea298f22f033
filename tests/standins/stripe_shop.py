"""A served stand-in with the real client pointed at it, and a check of every reply against the SDK's types."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from types import NoneType
from typing import Any, Literal, get_args, get_origin

import pytest
import stripe
from aiohttp import web

from sandbox.clock import MovableClock
from sandbox.loopback import serving
from sandbox.stripe import StripeStandIn
from sandbox.stripe.wire.schema import ListOf, PageOf, fields, resource_type

START = datetime(2027, 1, 31, 12, tzinfo=UTC)
RENEWAL = datetime(2027, 2, 28, 12, tzinfo=UTC)
GOOD = "4242424242424242"
OTHER = "5555555555554444"

stripe.enable_telemetry = False


def mismatches(value: Any, arms: tuple[Any, ...], path: str) -> list[str]:
    """Why `value` fits none of the arms of its type. Empty if it fits."""
    if any(get_origin(arm) is Literal for arm in arms):
        arms = tuple(arm for arm in arms if arm is not str)
    results = [_against(value, arm, path) for arm in arms]
    return [] if [] in results else [problem for result in results for problem in result]


def _against(value: Any, arm: Any, path: str) -> list[str]:
    if isinstance(arm, PageOf) and isinstance(value, dict):
        return _against(value["data"], ListOf(arm.arms), path)
    if isinstance(arm, ListOf) and isinstance(value, list):
        return [problem for each in value for problem in mismatches(each, arm.arms, path)]
    if isinstance(arm, type) and issubclass(arm, stripe.StripeObject) and isinstance(value, dict):
        known = fields(arm)
        problems = [f"{path}.{name} is unknown" for name in value.keys() - known.keys()]
        for name, field in known.items():
            if name in value or NoneType not in field.arms:
                problems += mismatches(value.get(name), field.arms, f"{path}.{name}")
        return problems
    fits = value in get_args(arm) if get_origin(arm) is Literal else type(value) is (str if arm is Decimal else arm)
    return [] if fits else [f"{path} is {value!r:.40}"]


def problems_in(body: dict[str, Any]) -> list[str]:
    if "error" in body or body.get("deleted"):
        return []
    if body["object"] == "list":
        return [problem for each in body["data"] for problem in problems_in(each)]
    problems = mismatches(body, (resource_type(body["object"]),), body["object"])
    if body["object"] == "event":
        # The invoice in `invoice.upcoming` has no id, whatever its type says.
        problems += problems_in(({"id": ""} if body["type"] == "invoice.upcoming" else {}) | body["data"]["object"])
    return problems


@dataclass
class Shop:
    clock: MovableClock
    standin: StripeStandIn
    http: stripe.AIOHTTPClient
    account: str | None = None

    def client(self, key: str | None = None, retries: int = 0) -> stripe.StripeClient:
        url = self.standin.url
        return stripe.StripeClient(
            key or self.standin.secret_key,
            stripe_account=self.account,
            http_client=self.http,
            max_network_retries=retries,
            base_addresses={"api": url, "connect": url, "files": url, "meter_events": url},
        )

    @property
    def api(self) -> Any:
        return self.client().v1

    def move_to(self, moment: datetime) -> None:
        self.clock.move_to(moment)
        self.standin.run_due()

    def wait(self, **duration: float) -> None:
        self.move_to(self.clock.now() + timedelta(**duration))

    def latest(self, kind: str) -> dict[str, Any]:
        return self.standin.all(kind)[-1]

    def events(self, event_type: str) -> list[dict[str, Any]]:
        return [event for event in self.standin.all("event") if event["type"] == event_type]

    @property
    def charged(self) -> list[int]:
        return [charge["amount"] for charge in self.standin.all("charge") if charge["paid"]]

    @property
    def status(self) -> str:
        return str(self.latest("subscription")["status"])

    async def price(self, amount: int = 900, currency: str = "eur", interval: str | None = "month") -> str:
        product = await self.api.products.create_async({"name": "Chess Lab"})
        terms = {"product": product.id, "currency": currency, "unit_amount": amount}
        terms |= {"recurring": {"interval": interval}} if interval else {}
        return str((await self.api.prices.create_async(terms)).id)

    async def discounts(self, **terms: Any) -> list[dict[str, str]]:
        """The parameter that redeems a new coupon."""
        return [{"coupon": (await self.api.coupons.create_async(terms)).id}]

    async def checkout(
        self, amount: int = 900, currency: str = "eur", *, discounts: Any = None, **settings: Any
    ) -> Any:
        customer = await self.api.customers.create_async({"name": "Ada"})
        return await self.api.subscriptions.create_async(
            {
                "customer": customer.id,
                "items": [{"price": await self.price(amount, currency)}],
                "discounts": discounts,
                "payment_behavior": "default_incomplete",
                "payment_settings": {
                    "save_default_payment_method": "on_subscription",
                    "payment_method_types": ["card"],
                    **settings,
                },
                "metadata": {"seat": "7"},
                "expand": ["latest_invoice.confirmation_secret", "pending_setup_intent"],
            }
        )

    async def subscribe(self, discounts: Any = None) -> Any:
        subscription = await self.checkout(discounts=discounts)
        secret = subscription.latest_invoice.confirmation_secret.client_secret
        confirmation = self.standin.browser.confirm(secret, GOOD, account=self.account)
        assert confirmation.status == "succeeded"
        return subscription

    async def fail_renewal(self, behaviour: str = "insufficient_funds") -> tuple[str, str]:
        """Returns the ids of the subscription and of its renewal invoice."""
        subscription = await self.subscribe()
        self.standin.bank.set(GOOD, behaviour)
        self.move_to(RENEWAL + timedelta(hours=1))
        return subscription.id, self.latest("invoice")["id"]

    async def save_card(self, customer_id: str, number: str, method_type: str = "card") -> str:
        intent = await self.api.setup_intents.create_async(
            {"customer": customer_id, "usage": "off_session", "allowed_payment_method_types": [method_type]}
        )
        assert self.standin.browser.confirm(intent.client_secret, number).status == "succeeded"
        return str((await self.api.setup_intents.retrieve_async(intent.id)).payment_method)


@asynccontextmanager
async def open_shop(seed: int = 0, mode: str = "test") -> AsyncIterator[Shop]:
    clock = MovableClock(START)
    standin = StripeStandIn(clock, seed=seed, mode=mode)
    replies: list[dict[str, Any]] = []

    async def keep(request: web.Request, response: web.StreamResponse) -> None:
        if request.path.startswith(("/v1/", "/v2/")) and isinstance(response, web.Response):
            replies.append(json.loads(response.text or ""))

    standin.app.on_response_prepare.append(keep)
    http = stripe.AIOHTTPClient()
    async with serving(standin.app) as standin.url:
        try:
            yield Shop(clock, standin, http)
        finally:
            await http.close_async()
            await standin.close()
    assert [problem for body in replies + standin.everywhere("event") for problem in problems_in(body)] == []


@pytest.fixture(name="shop")
async def shop_fixture() -> AsyncIterator[Shop]:
    async with open_shop() as shop:
        yield shop
