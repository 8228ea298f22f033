"""Taking a payment method away from its customer, which cannot be undone."""

from sandbox.stripe.errors import Refusal
from sandbox.stripe.model.resources import Customer, PaymentMethod, Subscription
from sandbox.stripe.model.store import Store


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
