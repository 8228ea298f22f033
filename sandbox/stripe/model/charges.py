"""Charges, one for each time a card or an account is presented, and their refunds."""

from sandbox.stripe.errors import Refusal
from sandbox.stripe.model.issuers import Decline
from sandbox.stripe.model.resources import Charge, Json, PaymentIntent, PaymentMethod, Refund, snapshot
from sandbox.stripe.model.store import Store


def present(store: Store, intent: PaymentIntent, card: PaymentMethod) -> Charge:
    charge = store.add(
        Charge,
        **{field: intent[field] for field in ("amount", "currency", "customer", "description")},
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


def refund(store: Store, charge: Charge, amount: int | None, reason: str | None, metadata: Json) -> Refund:
    amount = _refundable(charge, amount)
    created = store.add(
        Refund,
        **{field: charge[field] for field in ("currency", "customer", "payment_intent", "payment_method")},
        amount=amount,
        charge=charge.id,
        metadata=metadata,
        reason=reason,
        status="succeeded",
    )
    del created["livemode"]
    previous = {"amount_refunded": charge["amount_refunded"]}
    charge["amount_refunded"] += amount
    charge["refunded"] = charge["amount_refunded"] == charge["amount"]
    store.emit("refund.created", created)
    store.emit("charge.refunded", charge, previous)
    return created


def _refundable(charge: Charge, amount: int | None) -> int:
    left: int = charge["amount"] - charge["amount_refunded"]
    if charge["status"] != "succeeded":
        raise Refusal(f"Charge {charge.id} has not succeeded, so it cannot be refunded.")
    if charge["disputed"]:
        raise Refusal(f"Charge {charge.id} has been charged back, so it cannot be refunded.", code="charge_disputed")
    if not left:
        raise Refusal(f"Charge {charge.id} has already been refunded.", code="charge_already_refunded")
    if amount is not None and not 0 < amount <= left:
        raise Refusal(f"Refund amount ({amount}) must be between 1 and the unrefunded {left}.", param="amount")
    return amount or left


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
