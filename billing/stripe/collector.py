"""Stripe as the collector.

Only actions carry a key of ours. A customer, product or price that is made twice moves no money and is never used.
"""

from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import datetime

import stripe
from stripe.params import CouponCreateParams, CustomerCreateParams, PriceCreateParams, SetupIntentCreateParams

from billing.ports import Account, BrowserStep, Clawback, Event, Marked, Reason, Refused, TryLater
from billing.rules.actions import Action, Outcome
from billing.rules.ledger import Card, Ledger
from billing.rules.money import Interval, Money
from billing.stripe import clawbacks, customers, marks, methods, reading, writing
from billing.stripe.errors import answered, describe
from billing.stripe.events import CAUGHT_UP_ON, event_from
from billing.stripe.intervals import RECURRING
from billing.stripe.invoices import payment_of
from billing.stripe.listing import listed, since
from billing.stripe.objects import dig, id_of


class StripeCollector:
    def __init__(self, client: stripe.StripeClient, platform: stripe.StripeClient | None = None) -> None:
        """`platform` is given where the client's account is a connected one."""
        self._client = client
        self._platform = platform

    async def read(self, account: Account) -> Ledger:
        with answered():
            return await reading.read_ledger(self._client, self._platform, account)

    async def perform(self, account: Account, action: Action, key: str) -> Outcome:
        return await writing.perform(self._client, self._platform, account, action, key)

    async def create_customer(self, name: str, labels: dict[str, str], language: str = "") -> str:
        params: CustomerCreateParams = {"name": name, "metadata": labels}
        if language:
            params["preferred_locales"] = [language]
        with answered():
            created = await self._client.v1.customers.create_async(params)
        return created.id

    async def has_deleted(self, customer_id: str) -> bool:
        with answered():
            return await customers.is_deleted(self._client, customer_id)

    async def payment_step(self, invoice_id: str, card_id: str | None = None) -> BrowserStep:
        with answered():
            intent = await payment_of(self._client, invoice_id)
        if intent is None or intent.client_secret is None:
            raise TryLater(f"Stripe shows no payment for {invoice_id}")
        if card_id and intent.status == "requires_action":
            return BrowserStep("authenticate", intent.client_secret)
        return BrowserStep("pay", intent.client_secret, card_id)

    async def set_email(self, account: Account, email: str) -> None:
        with answered():
            await self._client.v1.customers.update_async(account.customer_id, {"email": email})

    async def forget(self, account: Account) -> None:
        with answered():
            await customers.forget(self._client, account)

    async def name_claimant(self, account: Account, name: str, placeholder_id: int) -> None:
        with answered():
            await customers.name_claimant(self._client, account, name, placeholder_id)

    async def claimant_of(self, account: Account) -> tuple[int, str] | None:
        with answered():
            return await customers.claimant_of(self._client, account)

    async def register_domain(self, domain: str) -> Refused | None:
        """One that the account has disabled stays so."""
        api = self._client.v1
        with answered():
            try:
                if not (await api.payment_method_domains.list_async({"domain_name": domain})).data:
                    await api.payment_method_domains.create_async({"domain_name": domain})
            except (stripe.InvalidRequestError, stripe.PermissionError) as error:
                return Refused(Reason.OTHER, describe(error))
        return None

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
            return methods.card_of(setup.payment_method) if dig(setup, "payment_method", "customer") else None
        if setup.client_secret is None or setup.status == "canceled":
            return None
        takes_debits, declined = any(map(methods.is_debit, setup.payment_method_types)), dig(setup, "last_setup_error")
        return BrowserStep("save", setup.client_secret, takes_debits=takes_debits, declined=declined is not None)

    async def cancel_card_setup(self, setup_id: str) -> None:
        with answered(), suppress(stripe.InvalidRequestError):
            await self._client.v1.setup_intents.cancel_async(setup_id)

    async def create_product(self, name: str, labels: dict[str, str]) -> str:
        with answered():
            created = await self._client.v1.products.create_async({"name": name, "metadata": labels})
        return created.id

    async def rename_product(self, product_id: str, name: str) -> None:
        with answered():
            await self._client.v1.products.update_async(product_id, {"name": name})

    async def create_price(
        self, product_id: str, price: Money, interval: Interval | None, labels: dict[str, str]
    ) -> str:
        params: PriceCreateParams = {
            "product": product_id,
            "unit_amount": price.amount_minor,
            "currency": price.currency,
            "metadata": labels,
        }
        if interval:
            params["recurring"] = RECURRING[interval]
        with answered():
            return (await self._client.v1.prices.create_async(params)).id

    async def create_coupon(self, name: str, off: Money | int, labels: dict[str, str]) -> str:
        params: CouponCreateParams = {"name": name, "duration": "once", "metadata": labels}
        if isinstance(off, Money):
            params |= {"amount_off": off.amount_minor, "currency": off.currency}
        else:
            params["percent_off"] = off
        with answered():
            return (await self._client.v1.coupons.create_async(params)).id

    def marked(self, installation_id: str, since: datetime | None) -> AsyncIterator[Marked]:
        return marks.marked(self._client, installation_id, since)

    def clawbacks(self, since: datetime | None) -> AsyncIterator[Clawback]:
        return clawbacks.made_since(self._client, since)

    async def events_since(self, moment: datetime) -> AsyncIterator[Event]:
        with answered():
            async for event in listed(self._client, stripe.Event, types=CAUGHT_UP_ON, created=since(moment)):
                yield event_from(event.to_dict())
