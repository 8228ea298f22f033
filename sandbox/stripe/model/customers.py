"""Customers, and the two things that cannot be undone: deleting one, and taking a payment method from one."""

from sandbox.stripe.errors import Refusal, no_such
from sandbox.stripe.model import statuses
from sandbox.stripe.model.resources import Customer, Json, PaymentMethod, Subscription
from sandbox.stripe.model.store import Store


def create(store: Store, fields: Json) -> Customer:
    customer = store.add(
        Customer,
        **({"metadata": {}, "preferred_locales": []} | fields),
        balance=0,
        delinquent=False,
        invoice_prefix=store.token(8).upper(),
        invoice_settings=dict.fromkeys(("custom_fields", "default_payment_method", "footer", "rendering_options")),
        next_invoice_sequence=1,
        tax_exempt="none",
    )
    store.emit("customer.created", customer)
    return customer


def delete(store: Store, customer: Customer) -> None:
    """Its subscriptions are cancelled and its cards removed. Its invoices and payments stay."""
    for subscription in store.all(Subscription):
        if subscription["customer"] == customer.id and not subscription.ended:
            statuses.cancel(store, subscription, "cancellation_requested")
    for method in store.all(PaymentMethod):
        if method["customer"] == customer.id:
            detach(store, method)
    store.emit("customer.deleted", customer)
    customer.deleted = True


def require(store: Store, customer_id: str) -> None:
    if store.get(Customer, customer_id, "customer").deleted:
        raise no_such(Customer.kind, customer_id, "customer")


def detach(store: Store, method: PaymentMethod) -> None:
    if method["customer"] is None:
        raise Refusal("The payment method you provided is not attached to a customer so detachment is impossible.")
    customer = store.get(Customer, method["customer"])
    method["customer"], method.detached = None, True
    store.emit("payment_method.detached", method, {"customer": customer.id})
    if customer["invoice_settings"]["default_payment_method"] == method.id:
        store.update(customer, invoice_settings=customer["invoice_settings"] | {"default_payment_method": None})
    for subscription in store.all(Subscription):
        if subscription["default_payment_method"] == method.id and not subscription.ended:
            store.update(subscription, default_payment_method=None)
