"""The account and its balance."""

from collections import Counter

from sandbox.stripe.api.routing import Call, endpoint
from sandbox.stripe.model import accounts
from sandbox.stripe.model.resources import ApplicationFee, Charge, Dispute, Json


@endpoint("GET /v1/account", "account", "RetrieveCurrent")
def retrieve_account(call: Call) -> Json:
    return accounts.as_v1(call.store)


@endpoint("GET /v1/accounts/:id", "account", "Retrieve")
def retrieve_named_account(call: Call) -> Json:
    is_own = call.subject_id == call.store.account_id
    return accounts.as_v1(call.store if is_own else accounts.reach(call.store, call.subject_id))


@endpoint("GET /v1/balance", "balance", "Retrieve")
def retrieve_balance(call: Call) -> Json:
    """Takings are available at once, with no fee of Stripe's and no conversion."""
    totals = Counter({"usd": 0})
    for charge in call.store.all(Charge):
        totals[charge["currency"]] += charge["amount_captured"] - charge["amount_refunded"]
    for dispute in call.store.all(Dispute):
        if dispute.holds_funds:
            totals[dispute["currency"]] -= dispute["amount"]
    for fee in call.store.platform.all(ApplicationFee):
        if call.store.account is None:
            totals[fee["currency"]] += fee.left
        elif fee["account"] == call.store.account_id:
            totals[fee["currency"]] -= fee.left
    return {
        "object": "balance",
        "livemode": call.store.livemode,
        "available": [{"amount": amount, "currency": currency} for currency, amount in totals.items()],
        "pending": [{"amount": 0, "currency": currency} for currency in totals],
    }
