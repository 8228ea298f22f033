"""PaymentIntents, charges, refunds and disputes."""

from sandbox.stripe.api.routing import Call, endpoint, listable, retrievable
from sandbox.stripe.errors import Refusal
from sandbox.stripe.model import fees, refunds
from sandbox.stripe.model.resources import Charge, Dispute, Json, PaymentIntent, Refund

retrievable(PaymentIntent)
retrievable(Charge)
retrievable(Refund)
retrievable(Dispute)
listable(Charge, "customer", "payment_intent")
listable(Refund, "charge", "payment_intent")
listable(Dispute, "charge", "payment_intent")


@endpoint("POST /v1/refunds", "refund", "Create", "amount charge metadata payment_intent reason refund_application_fee")
def create_refund(call: Call) -> Json:
    amount, reason = call.params.get("amount"), call.params.get("reason")
    charge, with_fee = _charge_to_refund(call), call.params.get("refund_application_fee")
    if with_fee and not charge["application_fee"] and call.store.switches.refunding_absent_fee_fails:
        raise Refusal(f"Attempting to refund_application_fee on {charge.id}, but it has no application fee.")
    refund = refunds.create(call.store, charge, amount, reason, call.metadata())
    if with_fee and charge["application_fee"]:
        fees.refund_share(call.store, charge, refund["amount"])
    return refund


def _charge_to_refund(call: Call) -> Charge:
    if len(call.pick("charge", "payment_intent")) != 1:
        raise Refusal("Provide exactly one of these parameters: payment_intent, charge.")
    if "charge" in call.params:
        return call.named(Charge, "charge")
    intent = call.named(PaymentIntent, "payment_intent")
    if intent["status"] != "succeeded":
        raise Refusal(f"This PaymentIntent ({intent.id}) does not have a successful charge to refund.")
    return call.store.get(Charge, intent["latest_charge"])
