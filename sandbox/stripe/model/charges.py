"""Charges, one for each time a card or an account is presented."""

from sandbox.stripe.model import fees
from sandbox.stripe.model.issuers import Decline
from sandbox.stripe.model.resources import Charge, Json, PaymentIntent, PaymentMethod, snapshot
from sandbox.stripe.model.store import Store

_FROM_INTENT = ("amount", "application", "application_fee_amount", "currency", "customer", "description")


def present(store: Store, intent: PaymentIntent, card: PaymentMethod) -> Charge:
    charge = store.add(
        Charge,
        **{field: intent[field] for field in _FROM_INTENT},
        amount_captured=0,
        amount_refunded=0,
        billing_details=snapshot(card["billing_details"]),
        captured=False,
        disputed=False,
        metadata={},
        paid=False,
        payment_intent=intent.id,
        payment_method=card.id,
        payment_method_details={"type": card["type"], card["type"]: _details(card)},
        refunded=False,
        status="pending",
    )
    charge.initiator = intent.initiator
    intent["latest_charge"] = charge.id
    return charge


def succeed(store: Store, charge: Charge) -> None:
    outcome = _outcome("authorized", "approved_by_network", "Payment complete.")
    charge.update(status="succeeded", paid=True, captured=True, amount_captured=charge["amount"], outcome=outcome)
    charge["receipt_url"] = f"{store.url}/receipts/{charge.id}"
    if charge["application_fee_amount"]:
        fees.collect(store, charge)
    store.emit("charge.succeeded", charge)


def fail(store: Store, charge: Charge, decline: Decline) -> None:
    if decline.blocked:
        outcome = _outcome("blocked", "not_sent_to_network", "Stripe blocked this payment.")
    else:
        outcome = _outcome("issuer_declined", "declined_by_network", "The bank declined this payment.")
    outcome.update(reason=decline.reason, advice_code=decline.advice_code)
    error = decline.error()
    charge.update(status="failed", failure_code=error["code"], failure_message=error["message"], outcome=outcome)
    store.emit("charge.failed", charge)


def _details(method: PaymentMethod) -> Json:
    return {field: value for field, value in method[method["type"]].items() if field != "display_brand"}


def _outcome(outcome_type: str, network_status: str, seller_message: str) -> Json:
    return {
        **dict.fromkeys(("advice_code", "network_advice_code", "network_decline_code", "reason")),
        "type": outcome_type,
        "network_status": network_status,
        "risk_level": "normal",
        "seller_message": seller_message,
    }
