"""What the account's owner can do in Stripe's Dashboard, behind the integration's back."""

from collections.abc import Sequence
from contextlib import suppress

from sandbox.stripe.errors import Refusal
from sandbox.stripe.model import (
    cards,
    catalog,
    collection,
    customers,
    debits,
    discounts,
    disputes,
    methods,
    refunds,
    statuses,
    subscriptions,
)
from sandbox.stripe.model.resources import Charge, Customer, Dispute, Invoice, Json, Price, Subscription
from sandbox.stripe.model.store import DAY, Store

DAYS_TO_PAY = 14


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

    def refund(self, invoice_id: str, amount: int | None = None) -> str:
        """Refund the invoice's payment, by default all that is left of it, and return the refund's id."""
        intent = self._store.get(Invoice, invoice_id).intent
        if intent is None or intent["status"] != "succeeded":
            raise Refusal("This invoice has no payment to refund.")
        charge = self._store.get(Charge, intent["latest_charge"])
        return refunds.create(self._store, charge, amount, "requested_by_customer", {}).id

    def contest(self, dispute_id: str) -> None:
        """Submit evidence, after which a chargeback waits for `Bank.decide`."""
        disputes.contest(self._store, self._store.get(Dispute, dispute_id))

    def deactivate_debits(self) -> None:
        self._store.takes_debits = False

    def create_product(self, name: str) -> str:
        return catalog.create_product(self._store, {"name": name}).id

    def create_price(
        self,
        product_id: str,
        amount: int = 900,
        currency: str = "eur",
        interval: str | None = "month",
        count: int = 1,
        *,
        metered: bool = False,
        tiered: bool = False,
    ) -> str:
        """With no interval it is paid once."""
        terms: Json = {"product": product_id, "currency": currency, "unit_amount": amount}
        if interval:
            usage = {"usage_type": "metered", "meter": self._store.new_id("mtr")} if metered else {}
            terms["recurring"] = {"interval": interval, "interval_count": count} | usage
        return catalog.create_price(self._store, terms | ({"tiers_mode": "volume"} if tiered else {})).id

    def archive_price(self, price_id: str, *, archived: bool = True) -> None:
        self._store.update(self._store.get(Price, price_id), active=not archived)

    def create_customer(self, name: str | None = None, email: str | None = None, metadata: Json | None = None) -> str:
        return customers.create(self._store, {"name": name, "email": email, "metadata": metadata or {}}).id

    def delete_customer(self, customer_id: str) -> None:
        customers.delete(self._store, self._store.get(Customer, customer_id))

    def edit(self, object_id: str, **fields: object) -> None:
        """Change a customer's or a subscription's plain fields, such as `email` or `metadata`."""
        kind = Customer if object_id.startswith(Customer.prefix) else Subscription
        self._store.update(self._store.get(kind, object_id), **fields)

    def subscribe(
        self,
        customer_id: str,
        price_id: str,
        card_number: str | None,
        *,
        metadata: Json | None = None,
        quantity: int = 1,
        also: Sequence[str] = (),
        trial_days: int = 0,
        percent_off: float = 0,
        days_ago: float = 0,
    ) -> str:
        """With no card, the customer is sent invoices. Each price in `also` is a further item.

        One that began `days_ago` catches up, renewals included, at the next `run_due`.
        """
        store = self._store
        customer, price = store.get(Customer, customer_id), store.get(Price, price_id)
        others = [store.get(Price, each) for each in also]
        with store.at(store.now - round(days_ago * DAY)):
            fields = self._paying_by(card_number, customer, price) | {"metadata": metadata or {}}
            trial_end = store.now + trial_days * DAY if trial_days else None
            terms = {"percent_off": float(percent_off), "duration": "forever", "metadata": {}}
            coupon = discounts.create_coupon(store, terms) if percent_off else None
            made = subscriptions.create(
                store, customer, price, fields, trial_end, coupon, quantity=quantity, also=others
            )
            if card_number:
                with suppress(Refusal):
                    collection.pay(store, made.invoices[0])
        return made.id

    def sell_by_link(self, price_id: str, card_number: str, name: str, email: str) -> str:
        """A Payment Link makes a new customer for every sale."""
        return self.subscribe(self.create_customer(name, email), price_id, card_number)

    def sell_something_else(self) -> str:
        """Start a subscription that has nothing to do with the integration."""
        price_id = self.create_price(self.create_product("Coaching"), 4900, "usd")
        return self.subscribe(self.create_customer("A coaching client"), price_id, "4000056655665556")

    def _paying_by(self, card_number: str | None, customer: Customer, price: Price) -> Json:
        if card_number is None:
            return {"collection_method": "send_invoice", "days_until_due": DAYS_TO_PAY}
        card = (debits.create if debits.is_account(card_number) else cards.create)(self._store, card_number)
        methods.check_types([card["type"]], "default_payment_method", price["currency"])
        cards.attach(self._store, card, customer.id)
        settings = subscriptions.payment_settings(
            {"payment_method_types": ["card", card["type"]]} if card.is_debit else {}
        )
        return {"default_payment_method": card.id, "payment_settings": settings}
