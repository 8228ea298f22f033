"""Products and prices that are made only if they are missing, so that a run which was cut short can be repeated."""

import stripe

from billing.rules.money import Interval, Money
from billing.stripe.collector import StripeCollector
from billing.stripe.errors import answered
from billing.stripe.labels import bears
from billing.stripe.listing import listed


class Stock:
    def __init__(self, client: stripe.StripeClient) -> None:
        self._client = client
        self._collector = StripeCollector(client)
        self._products: list[stripe.Product] | None = None

    async def product(self, name: str, labels: dict[str, str]) -> str:
        for product in await self._earlier_products():
            if product.name == name and bears(product, labels):
                return product.id
        return await self._collector.create_product(name, labels)

    async def price(self, product_id: str, price: Money, interval: Interval | None, labels: dict[str, str]) -> str:
        with answered():
            async for each in listed(self._client, stripe.Price, product=product_id, active=True):
                if (each.unit_amount, each.currency) == (price.amount_minor, price.currency) and bears(each, labels):
                    return each.id
        return await self._collector.create_price(product_id, price, interval, labels)

    async def _earlier_products(self) -> list[stripe.Product]:
        if self._products is None:
            with answered():
                self._products = [product async for product in listed(self._client, stripe.Product, active=True)]
        return self._products
