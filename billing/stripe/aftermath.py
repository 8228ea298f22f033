"""What became of payments afterwards. An invoice stays paid through a refund or a dispute, so the charges are read."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

import stripe

from billing.ports import Account
from billing.rules.ledger import Dispute, DisputeState
from billing.rules.money import Money
from billing.stripe.listing import listed
from billing.stripe.methods import by_debit
from billing.stripe.objects import dig, id_of, time_of

_DISPUTE_STATES = {
    "warning_needs_response": DisputeState.INQUIRY,
    "warning_under_review": DisputeState.INQUIRY,
    "warning_closed": DisputeState.WON,
    "won": DisputeState.WON,
    "prevented": DisputeState.WON,
    "lost": DisputeState.LOST,
}


@dataclass(frozen=True)
class Aftermath:
    reversed: bool = False
    refunded_minor: int = 0
    dispute: Dispute | None = None
    taken_back_at: datetime | None = None


async def by_invoice(
    client: stripe.StripeClient, account: Account, charges: Iterable[stripe.Charge]
) -> dict[str, Aftermath]:
    found = {}
    for charge in charges:
        # An inquiry may leave no mark on its charge.
        if (charge.disputed or charge.amount_refunded or charge.id in account.clawback_hints) and charge.payment_intent:
            payment = {"type": "payment_intent", "payment_intent": id_of(charge.payment_intent)}
            async for row in listed(client, stripe.InvoicePayment, payment=payment):
                found[id_of(row.invoice) or ""] = await _of(client, charge)
    return found


async def _of(client: stripe.StripeClient, charge: stripe.Charge) -> Aftermath:
    if charge.disputed and by_debit(charge):
        return Aftermath(reversed=True)
    disputes = [_dispute(each) async for each in listed(client, stripe.Dispute, charge=charge.id)]
    taken_back = [dispute.opened_at for dispute in disputes if dispute.state is DisputeState.LOST]
    if charge.amount_refunded >= charge.amount:
        taken_back += [time_of(refund.created) async for refund in listed(client, stripe.Refund, charge=charge.id)]
    return Aftermath(False, charge.amount_refunded, next(iter(disputes), None), max(taken_back, default=None))


def _dispute(dispute: stripe.Dispute) -> Dispute:
    due_by = dig(dispute, "evidence_details", "due_by")
    return Dispute(
        id=dispute.id,
        state=_state(dispute),
        amount=Money(dispute.amount, dispute.currency),
        reason=dispute.reason,
        opened_at=time_of(dispute.created),
        answer_by=time_of(due_by) if due_by else None,
    )


def _state(dispute: stripe.Dispute) -> DisputeState:
    """A status that we do not know counts as open, which stops charges and removes nobody."""
    if (dispute.status, dig(dispute, "payment_method_details", "card", "case_type")) == ("prevented", "resolution"):
        return DisputeState.LOST  # It was prevented by giving the money back.
    return _DISPUTE_STATES.get(dispute.status, DisputeState.OPEN)
