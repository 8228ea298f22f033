"""Refunds. The invoice stays paid, and the subscription goes on."""

from sandbox.stripe.errors import Refusal
from sandbox.stripe.model.resources import Charge, Json, Refund
from sandbox.stripe.model.store import Store


def create(store: Store, charge: Charge, amount: int | None, reason: str | None, metadata: Json) -> Refund:
    amount = _refundable(charge, amount)
    refund = store.add(
        Refund,
        **{field: charge[field] for field in ("currency", "customer", "payment_intent", "payment_method")},
        amount=amount,
        charge=charge.id,
        metadata=metadata,
        reason=reason,
        status="succeeded",
    )
    del refund["livemode"]
    previous = {"amount_refunded": charge["amount_refunded"]}
    _count(charge, amount)
    store.emit("refund.created", refund)
    store.emit("charge.refunded", charge, previous)
    return refund


def fail(store: Store, refund: Refund, reason: str) -> None:
    """The money comes back to the account, and the charge can be refunded again. No event carries the charge."""
    if refund["status"] != "succeeded":
        raise Refusal(f"Refund {refund.id} has failed already.")
    previous = {"status": refund["status"], "failure_reason": None}
    refund.update(status="failed", failure_reason=reason)
    _count(store.get(Charge, refund["charge"]), -refund["amount"])
    store.emit("refund.updated", refund, previous)
    store.emit("charge.refund.updated", refund, previous)
    store.emit("refund.failed", refund)


def _count(charge: Charge, amount: int) -> None:
    charge["amount_refunded"] += amount
    charge["refunded"] = charge["amount_refunded"] == charge["amount"]


def _refundable(charge: Charge, amount: int | None) -> int:
    left: int = charge["amount"] - charge["amount_refunded"]
    if charge["status"] != "succeeded":
        raise Refusal(f"Charge {charge.id} has not succeeded, so it cannot be refunded.")
    if charge.dispute is not None and not charge.dispute["is_charge_refundable"]:
        raise Refusal(f"Charge {charge.id} has been charged back, so it cannot be refunded.", code="charge_disputed")
    if not left:
        raise Refusal(f"Charge {charge.id} has already been refunded.", code="charge_already_refunded")
    if amount is not None and not 0 < amount <= left:
        raise Refusal(f"Refund amount ({amount}) must be between 1 and the unrefunded {left}.", param="amount")
    return amount or left
