"""Payments that the buyer's bank takes back. The invoice and the subscription are left as they were."""

from sandbox.stripe.errors import Refusal
from sandbox.stripe.model.resources import Charge, Dispute, Json
from sandbox.stripe.model.store import DAY, Store

RESPONSE_WINDOW = 14 * DAY


def create(store: Store, charge: Charge, reason: str | None) -> Dispute:
    """A debit's dispute cannot be contested, so it is lost as it is made."""
    if charge["status"] != "succeeded" or charge["disputed"]:
        raise Refusal(f"Charge {charge.id} has not succeeded, or is disputed already.")
    final = charge["payment_method_details"]["type"] != "card"
    charge["disputed"] = True
    dispute = store.add(
        Dispute,
        **{field: charge[field] for field in ("amount", "currency", "payment_intent")},
        balance_transactions=[],
        charge=charge.id,
        enhanced_eligibility_types=[],
        evidence={"enhanced_evidence": {}},
        evidence_details=_evidence_details(None if final else store.now + RESPONSE_WINDOW),
        is_charge_refundable=False,
        metadata={},
        reason=reason or ("debit_not_authorized" if final else "fraudulent"),
        status="lost" if final else "needs_response",
    )
    store.emit("charge.dispute.created", dispute)
    store.emit("charge.dispute.funds_withdrawn", dispute)
    if final:
        store.emit("charge.dispute.closed", dispute)
    return dispute


def _evidence_details(due_by: int | None) -> Json:
    return {
        "due_by": due_by,
        "enhanced_eligibility": {},
        "has_evidence": False,
        "past_due": False,
        "submission_count": 0,
        "submission_method": "not_submitted",
    }
