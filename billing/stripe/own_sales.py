"""Billing's `OwnSales`: the prices and subscriptions that the creator made in Stripe. Every call here is a GET."""

from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager

import stripe

from billing.adopting.values import Health, OwnPrice, Sale, Trait, Unfit
from billing.rules.money import MINIMUM_MINOR, Money
from billing.stripe.errors import answered, is_missing
from billing.stripe.intervals import interval_of
from billing.stripe.labels import INSTALLATION, label_of
from billing.stripe.listing import listed, page
from billing.stripe.objects import dig


class StripeOwnSales:
    def __init__(self, client: stripe.StripeClient) -> None:
        self._client = client

    async def prices(self, installation_id: str) -> AsyncIterator[OwnPrice]:
        with answered():
            for active in (True, False):
                found = listed(self._client, stripe.Price, type="recurring", active=active, expand=["data.product"])
                async for price in found:
                    if label_of(price, INSTALLATION) != installation_id:
                        yield _price(price)

    async def at_price(self, price_id: str, after: str | None) -> tuple[list[Sale], str | None]:
        with answered(), _unless_deleted("price"):
            found, cursor = await page(
                self._client, stripe.Subscription, price=price_id, starting_after=after, expand=["data.customer"]
            )
            return [_sale(each) for each in found], cursor
        return [], None

    async def of_customer(self, customer_id: str) -> list[Sale]:
        with answered(), _unless_deleted("customer"):
            found = listed(self._client, stripe.Subscription, customer=customer_id, expand=["data.customer"])
            return [_sale(each) async for each in found]
        return []


@contextmanager
def _unless_deleted(param: str) -> Iterator[None]:
    try:
        yield
    except stripe.InvalidRequestError as error:
        if not (is_missing(error) and error.param == param):
            raise


def _price(price: stripe.Price) -> OwnPrice:
    interval = interval_of(price)
    faults = {
        Unfit.METERED: dig(price, "recurring", "usage_type") != "licensed",
        Unfit.TIERED: price.billing_scheme != "per_unit",
        Unfit.FRACTIONAL: price.unit_amount is None,
        Unfit.CURRENCY: price.currency not in MINIMUM_MINOR,
        Unfit.INTERVAL: interval is None,
    }
    unfit = next((fault for fault, applies in faults.items() if applies), None)
    return OwnPrice(
        id=price.id,
        name=" · ".join(filter(None, (dig(price, "product", "name"), price.nickname))) or price.id,
        price=None if unfit else Money(price.unit_amount or 0, price.currency),
        interval=interval,
        archived=not price.active,
        unfit=unfit,
    )


def _sale(subscription: stripe.Subscription) -> Sale:
    """A customer who has been deleted has nothing but an id."""
    customer, items = subscription.to_dict()["customer"], subscription["items"].data
    traits = {
        Trait.DISCOUNTED: customer.get("discount") or any(each.discounts for each in (subscription, *items)),
        Trait.QUANTITY: any(dig(item, "quantity") not in (None, 1) for item in items),
        Trait.INVOICED: subscription.collection_method == "send_invoice",
        Trait.SEVERAL_ITEMS: len(items) > 1,
    }
    return Sale(
        id=subscription.id,
        customer_id=customer["id"],
        price_ids=tuple(item.price.id for item in items),
        health=_health(subscription),
        traits=frozenset(trait for trait, applies in traits.items() if applies),
        name=customer.get("name") or "",
        email=(customer.get("email") or "").strip() or None,
        metadata=subscription.metadata.to_dict(),
        customer_metadata=customer.get("metadata") or {},
    )


def _health(subscription: stripe.Subscription) -> Health | None:
    match subscription.status:
        case "active" | "trialing" if dig(subscription, "pause_collection"):
            return Health.PAUSED
        case "active" | "trialing" if subscription.cancel_at_period_end or subscription.cancel_at:
            return Health.CANCELLING
        case "active" | "trialing" | "paused" as status:
            return Health(status)
        case "past_due" | "unpaid":
            return Health.OVERDUE
        case _:
            return None
