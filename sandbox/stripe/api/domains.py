"""The domains on which an account's pages may show wallets."""

from sandbox.stripe.api.routing import Call, endpoint, listable, retrievable
from sandbox.stripe.model.resources import Json, PaymentMethodDomain

_WALLETS = "amazon_pay", "apple_pay", "google_pay", "klarna", "link", "paypal"

retrievable(PaymentMethodDomain)
listable(PaymentMethodDomain, "domain_name")


@endpoint("POST /v1/payment_method_domains", "payment_method_domain", "Create", "domain_name")
def create_domain(call: Call) -> Json:
    wallets = {name: {"status": "active"} for name in _WALLETS}
    return call.store.add(PaymentMethodDomain, domain_name=call.params["domain_name"], enabled=True, **wallets)
