"""What the account's owner can do in Stripe's Dashboard, behind the integration's back."""

from contextlib import suppress

from sandbox.stripe.errors import Refusal
from sandbox.stripe.model import cards, catalog, collection, debits, methods, statuses, subscriptions
from sandbox.stripe.model.resources import Customer, Invoice, Price, Subscription
from sandbox.stripe.model.store import Store


class Dashboard:
    """An action that the Dashboard would not offer raises `Refusal`. A declined card does not."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def cancel(self, subscription_id: str, at_period_end: bool = False) -> None:
        subscription = self._store.get(Subscription, subscription_id)
        if subscription.ended:
            raise Refusal("This subscription has already ended.")
        if not at_period_end:
            statuses.cancel(self._store, subscription, "cancellation_requested")
            return
        with self._store.changing(subscription):
            subscriptions.cancel_at_period_end(self._store, subscription)
            subscription["cancel_at_period_end"] = not self._store.switches.portal_sets_cancel_at_only

    def pay(self, invoice_id: str) -> bool:
        """Charge the default card, and say whether the invoice is now paid."""
        invoice = self._store.get(Invoice, invoice_id)
        try:
            collection.pay(self._store, invoice)
        except Refusal as refusal:
            if refusal.status != 402:
                raise
        return bool(invoice["status"] == "paid")

    def finalize(self, invoice_id: str) -> None:
        """Stripe charges a draft that had failed to finalise an hour after this, unless `auto_advance` is off."""
        collection.finalize(self._store, self._store.get(Invoice, invoice_id))

    def mark_paid(self, invoice_id: str) -> None:
        collection.pay_out_of_band(self._store, self._store.get(Invoice, invoice_id))

    def forgive(self, invoice_id: str) -> None:
        collection.forgive(self._store, self._store.get(Invoice, invoice_id))

    def void(self, invoice_id: str) -> None:
        collection.void(self._store, self._store.get(Invoice, invoice_id))

    def subscribe(self, customer_id: str, price_id: str, card_number: str) -> str:
        customer, price = self._store.get(Customer, customer_id), self._store.get(Price, price_id)
        card = (debits.create if debits.is_account(card_number) else cards.create)(self._store, card_number)
        methods.check_types([card["type"]], "default_payment_method", price["currency"])
        cards.attach(self._store, card, customer.id)
        settings = subscriptions.payment_settings(
            {"payment_method_types": ["card", card["type"]]} if card.is_debit else {}
        )
        fields = {"default_payment_method": card.id, "payment_settings": settings}
        subscription = subscriptions.create(self._store, customer, price, fields)
        with suppress(Refusal):
            collection.pay(self._store, subscription.invoices[0])
        return subscription.id

    def sell_something_else(self) -> str:
        """Start a subscription that has nothing to do with the integration."""
        product = catalog.create_product(self._store, {"name": "Coaching"})
        terms = {"product": product.id, "currency": "usd", "unit_amount": 4900, "recurring": {"interval": "month"}}
        price = catalog.create_price(self._store, terms)
        customer = catalog.create_customer(self._store, {"name": "A coaching client"})
        return self.subscribe(customer.id, price.id, "4000056655665556")
