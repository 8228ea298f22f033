"""The account and its balance."""

from collections import Counter

from sandbox.stripe.api.routing import Call, endpoint
from sandbox.stripe.model.resources import Charge, Dispute, Json


@endpoint("GET /v1/account", "account", "RetrieveCurrent")
def retrieve_account(call: Call) -> Json:
    return {
        "id": call.store.account_id,
        "object": "account",
        "business_profile": {"name": "Stand-in Studio", "support_email": None, "url": None},
        "capabilities": {"card_payments": "active"},
        "charges_enabled": True,
        "country": "US",
        "default_currency": "usd",
        "details_submitted": True,
        "email": "owner@example.com",
        "payouts_enabled": True,
        "settings": {
            "branding": {},
            "card_payments": {},
            "dashboard": {"display_name": "Stand-in Studio", "timezone": "Etc/UTC"},
            "payments": {},
        },
        "type": "standard",
    }


@endpoint("GET /v1/balance", "balance", "Retrieve")
def retrieve_balance(call: Call) -> Json:
    """Takings are available at once, with no fee and no conversion."""
    totals = Counter({"usd": 0})
    for charge in call.store.all(Charge):
        totals[charge["currency"]] += charge["amount_captured"] - charge["amount_refunded"]
    for dispute in call.store.all(Dispute):
        if dispute.holds_funds:
            totals[dispute["currency"]] -= dispute["amount"]
    return {
        "object": "balance",
        "livemode": False,
        "available": [{"amount": amount, "currency": currency} for currency, amount in totals.items()],
        "pending": [{"amount": 0, "currency": currency} for currency in totals],
    }
