"""Secret keys, and what a restricted one may do. The names are those of Stripe's permissions reference."""

from sandbox.stripe.errors import Refusal

_RESOURCES = {
    "account": "connected_account",
    "accounts": "connected_account",
    "application_fees": "application_fee",
    "balance": "balance",
    "charges": "charge",
    "core/account_links": "v2_account_storer",
    "core/accounts": "v2_account_storer",
    "coupons": "coupon",
    "customers": "customer",
    "disputes": "dispute",
    "events": "event",
    "invoice_payments": "invoice",
    "invoiceitems": "invoice",
    "invoices": "invoice",
    "payment_intents": "payment_intent",
    "payment_method_domains": "payment_method_domain",
    "payment_methods": "payment_method",
    "prices": "plan",
    "products": "product",
    "refunds": "charge",
    "setup_intents": "setup_intent",
    "subscriptions": "subscription",
    "test_helpers/test_clocks": "billing_clock",
    "webhook_endpoints": "webhook",
}


class Keys:
    def __init__(self, secret_key: str) -> None:
        self._secret_key = secret_key
        self.restricted: dict[str, set[str]] = {}
        """Each key's permissions, such as "invoice_write", which includes reading."""
        self.on_connected: dict[str, set[str]] = {}
        """Each key's Connect permissions, which alone count in a call for a connected account."""

    def check(self, authorization: str, method: str, path: str, account: str) -> None:
        key = authorization.removeprefix("Bearer ") if authorization.startswith("Bearer ") else ""
        if key == self._secret_key:
            return
        if key not in self.restricted:
            raise Refusal("Invalid API Key provided.", status=401)
        granted, unversioned = (self.on_connected if account else self.restricted)[key], path.split("/", 2)[-1]
        resource = next((name for start, name in _RESOURCES.items() if f"{unversioned}/".startswith(f"{start}/")), None)
        needed = f"{resource}_{'read' if method == 'GET' else 'write'}"
        if resource and granted.isdisjoint({needed, f"{resource}_write"}):
            raise Refusal(
                f"The provided key '{key[:8]}***{key[-6:]}' does not have the required permissions for this endpoint. "
                f"Having the 'rak_{needed}' permission would allow this request to continue.",
                status=403,
            )
