"""Billing's `OwnSales`: the prices and subscriptions that the creator made in Stripe. Every call here is a GET."""

from collections.abc import AsyncIterator
from typing import Any

import stripe

from billing.adopting.values import Health, OwnPrice, Sale, Trait, Unfit
from billing.rules.money import MINIMUM_MINOR, Interval, Money
from billing.stripe.client import answered

Json = dict[str, Any]
PAGE = 100
_INTERVALS = {
    ("day", 7): Interval.WEEK,
    ("week", 1): Interval.WEEK,
    ("month", 1): Interval.MONTH,
    ("month", 3): Interval.QUARTER,
    ("month", 12): Interval.YEAR,
    ("year", 1): Interval.YEAR,
}


class StripeOwnSales:
    def __init__(self, client: stripe.StripeClient) -> None:
        self._client = client

    async def prices(self, installation_id: str) -> AsyncIterator[OwnPrice]:
        for active in ("true", "false"):
            async for price in self._all("/v1/prices", type="recurring", active=active, expand=["data.product"]):
                if price["metadata"].get("doorkeep_installation") != installation_id:
                    yield _price(price)

    async def at_price(self, price_id: str, after: str | None) -> tuple[list[Sale], str | None]:
        page, cursor = await self._page("/v1/subscriptions", after, price=price_id, expand=["data.customer"])
        return [_sale(each) for each in page], cursor

    async def of_customer(self, customer_id: str) -> list[Sale]:
        found = self._all("/v1/subscriptions", customer=customer_id, expand=["data.customer"])
        return [_sale(each) async for each in found]

    async def _all(self, path: str, **query: object) -> AsyncIterator[Json]:
        cursor = None
        while True:
            page, cursor = await self._page(path, cursor, **query)
            for each in page:
                yield each
            if cursor is None:
                return

    async def _page(self, path: str, after: str | None, **query: object) -> tuple[list[Json], str | None]:
        with answered():
            try:
                reply = await self._client.raw_request_async("get", path, limit=PAGE, starting_after=after, **query)
            except stripe.InvalidRequestError as error:
                if error.code == "resource_missing" and error.param in ("customer", "price"):  # It has been deleted.
                    return [], None
                raise
        page = reply.data
        return page["data"], page["data"][-1]["id"] if page["has_more"] else None


def _price(price: Json) -> OwnPrice:
    interval = _INTERVALS.get((price["recurring"]["interval"], price["recurring"]["interval_count"]))
    faults = {
        Unfit.METERED: price["recurring"]["usage_type"] != "licensed",
        Unfit.TIERED: price["billing_scheme"] != "per_unit",
        Unfit.FRACTIONAL: price["unit_amount"] is None,
        Unfit.CURRENCY: price["currency"] not in MINIMUM_MINOR,
        Unfit.INTERVAL: interval is None,
    }
    unfit = next((fault for fault, applies in faults.items() if applies), None)
    return OwnPrice(
        id=price["id"],
        name=" · ".join(filter(None, (price["product"].get("name"), price["nickname"]))) or price["id"],
        price=None if unfit else Money(price["unit_amount"], price["currency"]),
        interval=interval,
        archived=not price["active"],
        unfit=unfit,
    )


def _sale(subscription: Json) -> Sale:
    """A customer who has been deleted has nothing but an id."""
    customer, items = subscription["customer"], subscription["items"]["data"]
    traits = {
        Trait.DISCOUNTED: customer.get("discount") or any(each["discounts"] for each in (subscription, *items)),
        Trait.QUANTITY: any(item.get("quantity", 1) != 1 for item in items),
        Trait.INVOICED: subscription["collection_method"] == "send_invoice",
        Trait.SEVERAL_ITEMS: len(items) > 1,
    }
    return Sale(
        id=subscription["id"],
        customer_id=customer["id"],
        price_ids=tuple(item["price"]["id"] for item in items),
        health=_health(subscription),
        traits=frozenset(trait for trait, applies in traits.items() if applies),
        name=customer.get("name") or "",
        email=(customer.get("email") or "").strip() or None,
        metadata=subscription["metadata"],
        customer_metadata=customer.get("metadata") or {},
    )


def _health(subscription: Json) -> Health | None:
    match subscription["status"]:
        case "active" | "trialing" if subscription.get("pause_collection"):
            return Health.PAUSED
        case "active" | "trialing" if subscription["cancel_at_period_end"] or subscription["cancel_at"]:
            return Health.CANCELLING
        case "active" | "trialing" | "paused" as status:
            return Health(status)
        case "past_due" | "unpaid":
            return Health.OVERDUE
        case _:
            return None
