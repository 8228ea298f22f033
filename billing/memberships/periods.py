"""What was bought and given: a copy of the collector's record, and the only one of gifts and outside payments."""

from datetime import datetime

from billing.messages import alerts
from billing.records.database import change
from billing.records.lookups import find
from billing.records.models import Membership, Payment, Plan
from billing.rules.ledger import OUR_OWN, Basis, DisputeState, Invoice, InvoiceState, Ledger
from billing.rules.money import Money
from billing.views import AlertKind, Resolution


async def with_our_own(ledger: Ledger, membership: Membership) -> Ledger:
    ours = [_invoice(row) for row in await find(Payment, membership_id=membership.id) if row.basis in OUR_OWN]
    return Ledger(ledger.subscriptions, (*ledger.invoices, *ours)) if ours else ledger


async def add(
    membership: Membership, basis: Basis, reference: str, amount: Money, start: datetime, end: datetime, now: datetime
) -> None:
    await Payment.create(
        membership=membership,
        reference=reference,
        basis=basis,
        amount_minor=amount.amount_minor,
        currency=amount.currency,
        period_start=start,
        period_end=end,
        paid_at=now,
    )


async def copy_from(ledger: Ledger, membership: Membership, now: datetime) -> list[Invoice]:
    """Gives those that are new."""
    known = {row.reference: row for row in await find(Payment, membership_id=membership.id)}
    paid = [each for each in ledger.invoices if each.settled or each.state is InvoiceState.REVERSED]
    new = []
    for invoice in (each for each in paid if each.basis not in OUR_OWN and not each.deferral):
        if row := known.get(invoice.id):
            await _update(row, invoice, membership, now)
        elif not await _is_counted_for_another(invoice, membership):
            await _copy(invoice, membership)
            new.append(invoice)
    return new


async def references(membership: Membership) -> list[str]:
    return [row.reference for row in await find(Payment, membership_id=membership.id)]


async def _is_counted_for_another(invoice: Invoice, membership: Membership) -> bool:
    """An adopted subscription that was one member's duplicate can be claimed by someone else."""
    same_offer = Payment.filter(reference=invoice.id, membership__offer_id=membership.offer_id)
    return membership.adopted_id is not None and await same_offer.exists()


async def _update(row: Payment, invoice: Invoice, membership: Membership, now: datetime) -> None:
    returned_minor = row.returned_minor
    await change(row, **_what_can_change(invoice))
    if row.returned_minor < returned_minor and invoice.dispute is None:
        await alerts.raise_(AlertKind.REFUND_FAILED, membership, now)
    elif row.returned_minor > returned_minor:
        await alerts.resolve([AlertKind.REFUND_FAILED], membership, Resolution.FIXED, now)


async def _copy(invoice: Invoice, membership: Membership) -> None:
    plans = await find(Plan, offer_id=membership.offer_id, stripe_price_id=invoice.price_id or "")
    await Payment.create(
        None,
        membership=membership,
        plan=next(iter(plans), None),
        reference=invoice.id,
        basis=invoice.basis,
        renewal=invoice.renewal,
        currency=invoice.price.currency,
        period_start=invoice.period_start,
        period_end=invoice.period_end,
        **_what_can_change(invoice),
    )


def _what_can_change(invoice: Invoice) -> dict[str, object]:
    """A forgiven invoice can still be paid."""
    amount = 0 if invoice.state is InvoiceState.FORGIVEN else invoice.price.amount_minor
    dispute = invoice.dispute.state if invoice.dispute else None
    lost = invoice.state is InvoiceState.REVERSED or dispute is DisputeState.LOST
    return {
        "amount_minor": amount,
        "paid_at": invoice.settled_at,
        "returned_minor": amount if lost else min(invoice.refunded_minor, amount),
        "fee_minor": invoice.fee_minor - invoice.fee_returned_minor,
        "dispute": dispute,
        "refundable": invoice.refundable,
        "taken_back_at": invoice.taken_back_at,
        "receipt_url": invoice.receipt_url,
    }


def _invoice(row: Payment) -> Invoice:
    return Invoice(
        id=row.reference,
        subscription_id=None,
        state=InvoiceState.PAID,
        renewal=False,
        price=Money(row.amount_minor, row.currency),
        period_start=row.period_start,
        period_end=row.period_end,
        paid_at=row.paid_at,
        basis=row.basis,
        taken_back_at=row.taken_back_at,
    )
