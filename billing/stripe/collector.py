"""Stripe as the collector.

Only actions carry a key of ours. A customer, product or price that is made twice moves no money and is never used.
"""

from collections.abc import AsyncIterator
from datetime import datetime

import stripe
from stripe.params import PriceCreateParamsRecurring, SetupIntentCreateParams, SubscriptionListParams

from billing.ports import Account, BrowserStep, Event, Marked, TryLater
from billing.rules.actions import Action, Outcome
from billing.rules.ledger import Card, Ledger
from billing.rules.money import Interval, Money
from billing.stripe import methods, reading, writing
from billing.stripe.client import answered
from billing.stripe.events import EVENT_TYPES, event_from
from billing.stripe.objects import dig, id_of

_RECURRING: dict[Interval, PriceCreateParamsRecurring] = {
    Interval.WEEK: {"interval": "week"},
    Interval.MONTH: {"interval": "month"},
    Interval.QUARTER: {"interval": "month", "interval_count": 3},
    Interval.YEAR: {"interval": "year"},
}


class StripeCollector:
    def __init__(self, client: stripe.StripeClient) -> None:
        self._client = client

    async def read(self, account: Account) -> Ledger:
        with answered():
            return await reading.read_ledger(self._client, account)

    async def perform(self, account: Account, action: Action, key: str) -> Outcome:
        return await writing.perform(self._client, account, action, key)

    async def create_customer(self, name: str, labels: dict[str, str]) -> str:
        with answered():
            created = await self._client.v1.customers.create_async({"name": name, "metadata": labels})
        return created.id

    async def payment_step(self, invoice_id: str, card_id: str | None = None) -> BrowserStep:
        with answered():
            intent = await reading.payment_of(self._client, invoice_id)
        if intent is None or intent.client_secret is None:
            raise TryLater(f"Stripe shows no payment for {invoice_id}")
        if card_id and intent.status == "requires_action":
            return BrowserStep("authenticate", intent.client_secret)
        return BrowserStep("pay", intent.client_secret, card_id)

    async def set_email(self, account: Account, email: str) -> None:
        with answered():
            await self._client.v1.customers.update_async(account.customer_id, {"email": email})

    async def customer_of(self, charge_id: str) -> str | None:
        with answered():
            return id_of((await self._client.v1.charges.retrieve_async(charge_id)).customer)

    def form_options(self, debit_currency: str | None) -> dict[str, object]:
        options = methods.method_options(debit_currency).get("payment_method_options", {})
        return {"allowedPaymentMethodTypes": methods.method_types(debit_currency), "paymentMethodOptions": options}

    async def start_card_setup(self, account: Account, debit_currency: str | None) -> str:
        params: SetupIntentCreateParams = {
            "customer": account.customer_id,
            "usage": "off_session",
            "allowed_payment_method_types": methods.method_types(debit_currency),
            "metadata": account.labels,
        }
        params.update(methods.method_options(debit_currency))
        with answered():
            setup = await self._client.v1.setup_intents.create_async(params)
        return setup.id

    async def card_setup(self, setup_id: str) -> BrowserStep | Card | None:
        with answered():
            setup = await self._client.v1.setup_intents.retrieve_async(setup_id, {"expand": ["payment_method"]})
        if setup.status == "succeeded":
            return methods.card_of(setup.payment_method)
        if setup.client_secret is None or setup.status == "canceled":
            return None
        return BrowserStep(
            "save", setup.client_secret, takes_debits=any(map(methods.is_debit, setup.payment_method_types))
        )

    async def create_product(self, name: str, labels: dict[str, str]) -> str:
        with answered():
            created = await self._client.v1.products.create_async({"name": name, "metadata": labels})
        return created.id

    async def rename_product(self, product_id: str, name: str) -> None:
        with answered():
            await self._client.v1.products.update_async(product_id, {"name": name})

    async def create_price(self, product_id: str, price: Money, interval: Interval, labels: dict[str, str]) -> str:
        with answered():
            created = await self._client.v1.prices.create_async(
                {
                    "product": product_id,
                    "unit_amount": price.amount_minor,
                    "currency": price.currency,
                    "recurring": _RECURRING[interval],
                    "metadata": labels,
                }
            )
        return created.id

    async def marked(self, installation_id: str, since: datetime | None) -> AsyncIterator[Marked]:
        """Those that have not ended, and those that have but were made since that moment."""
        query: SubscriptionListParams = {"limit": 100, "expand": ["data.customer"]}
        if since:
            query |= {"status": "all", "created": {"gte": int(since.timestamp())}}
        with answered():
            async for each in (await self._client.v1.subscriptions.list_async(query)).auto_paging_iter():
                match each.metadata.to_dict():
                    case {"doorkeep_installation": mark, "doorkeep_offer": code, "telegram_id": user} if (
                        mark == installation_id and user.isdecimal() and each.status != "incomplete_expired"
                    ):
                        yield Marked(id_of(each.customer) or "", dig(each.customer, "name") or "", code, int(user))

    async def events_since(self, moment: datetime) -> AsyncIterator[Event]:
        """As plain JSON: only two ids are wanted of each, and the SDK's objects cost far more than the call."""
        query = {"types": list(EVENT_TYPES), "created": {"gte": int(moment.timestamp())}, "limit": 100}
        while True:
            with answered():
                page = (await self._client.raw_request_async("get", "/v1/events", **query)).data
            for event in page["data"]:
                yield event_from(event)
            if not page["has_more"]:
                return
            query["starting_after"] = page["data"][-1]["id"]
