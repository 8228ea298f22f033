"""Payments that the buyer's bank takes back. The invoice and the subscription are left as they were."""

from sandbox.stripe.errors import Refusal
from sandbox.stripe.model.resources import Charge, Dispute, Json
from sandbox.stripe.model.store import DAY, Store

RESPONSE_WINDOW = 14 * DAY
INQUIRY_LIFETIME = 120 * DAY
_CLOSED = ("lost", "prevented", "warning_closed", "won")


def create(store: Store, charge: Charge, reason: str | None, *, inquiry: bool = False) -> Dispute:
    """A debit's dispute cannot be contested, so it is lost as it is made. An inquiry moves no money."""
    final = charge["payment_method_details"]["type"] != "card"
    if final and inquiry:
        raise Refusal("Only a card's issuer makes inquiries.")
    dispute = _add(
        store,
        charge,
        evidence_details=_evidence_details(None if final else store.now + RESPONSE_WINDOW),
        is_charge_refundable=inquiry,
        payment_method_details=None if final else _card_details(charge, "inquiry" if inquiry else "chargeback"),
        reason=reason or ("debit_not_authorized" if final else "fraudulent"),
        status="lost" if final else "warning_needs_response" if inquiry else "needs_response",
    )
    store.emit("charge.dispute.created", dispute)
    if not inquiry:
        store.emit("charge.dispute.funds_withdrawn", dispute)
    if final:
        store.emit("charge.dispute.closed", dispute)
    return dispute


def prevent(store: Store, charge: Charge, *, repaid: bool) -> Dispute:
    """It never becomes a chargeback: either it is blocked, or it is resolved by giving the money back."""
    dispute = _add(
        store,
        charge,
        evidence_details=_evidence_details(None),
        is_charge_refundable=not repaid,
        payment_method_details=_card_details(charge, "resolution" if repaid else "block"),
        reason="fraudulent",
        status="prevented",
    )
    store.emit("charge.dispute.created", dispute)
    return dispute


def escalate(store: Store, dispute: Dispute) -> None:
    if not dispute.is_inquiry or dispute["status"] in _CLOSED:
        raise Refusal(f"Dispute {dispute.id} is not an open inquiry.")
    charge = store.get(Charge, dispute["charge"])
    charge["disputed"] = True
    store.update(
        dispute,
        evidence_details=_evidence_details(store.now + RESPONSE_WINDOW),
        is_charge_refundable=False,
        payment_method_details=_card_details(charge, "chargeback"),
        status="needs_response",
    )
    store.emit("charge.dispute.funds_withdrawn", dispute)


def contest(store: Store, dispute: Dispute) -> None:
    if not dispute["status"].endswith("needs_response"):
        raise Refusal(f"Dispute {dispute.id} needs no response.")
    submitted = {"has_evidence": True, "submission_count": 1, "submission_method": "manual"}
    status = "warning_under_review" if dispute.is_inquiry else "under_review"
    store.update(dispute, status=status, evidence_details=dispute["evidence_details"] | submitted)


def close(store: Store, dispute: Dispute, *, won: bool) -> None:
    """The charge stays `disputed`, whoever wins."""
    if dispute["status"] in _CLOSED:
        raise Refusal(f"Dispute {dispute.id} is closed already.")
    if dispute.is_inquiry:
        dispute["status"] = "warning_closed"
    else:
        dispute.update(status="won" if won else "lost", is_charge_refundable=won)
    store.emit("charge.dispute.closed", dispute)
    if dispute["status"] == "won":
        store.emit("charge.dispute.funds_reinstated", dispute)


def closes_at(dispute: Dispute) -> int | None:
    """When it ends if nobody acts: a chargeback is lost, and an inquiry is dropped."""
    if dispute["status"] == "needs_response":
        return int(dispute["evidence_details"]["due_by"])
    return dispute["created"] + INQUIRY_LIFETIME if dispute.is_inquiry and dispute["status"] not in _CLOSED else None


def _add(store: Store, charge: Charge, **fields: object) -> Dispute:
    if charge["status"] != "succeeded" or charge.dispute is not None:
        raise Refusal(f"Charge {charge.id} has not succeeded, or is disputed already.")
    dispute = charge.dispute = store.add(
        Dispute,
        **{field: charge[field] for field in ("amount", "currency", "payment_intent")},
        balance_transactions=[],
        charge=charge.id,
        enhanced_eligibility_types=[],
        evidence={"enhanced_evidence": {}},
        metadata={},
        **fields,
    )
    charge["disputed"] = not dispute.is_inquiry or store.switches.inquiry_marks_charge_disputed
    return dispute


def _card_details(charge: Charge, case_type: str) -> Json:
    brand = charge["payment_method_details"]["card"]["brand"]
    card = {"brand": brand, "case_type": case_type, "network": brand, "network_reason_code": None}
    return {"type": "card", "card": card}


def _evidence_details(due_by: int | None) -> Json:
    return {
        "due_by": due_by,
        "enhanced_eligibility": {},
        "has_evidence": False,
        "past_due": False,
        "submission_count": 0,
        "submission_method": "not_submitted",
    }
