"""An invoice of Stripe's, in the ledger's terms."""

from collections.abc import Mapping

import stripe

from billing.ports import Account
from billing.rules.ledger import FOREVER, Basis, Invoice, InvoiceState
from billing.rules.money import Money
from billing.stripe import fees, owning
from billing.stripe.aftermath import Aftermath
from billing.stripe.declines import decline_of
from billing.stripe.labels import BASIS, label_of
from billing.stripe.listing import listed
from billing.stripe.methods import by_debit
from billing.stripe.objects import dig, id_of, is_a, parent_of, time_of

_COLLECTED = "paid", "payment_intent"


async def invoice_of(
    client: stripe.StripeClient,
    invoice: stripe.Invoice,
    account: Account,
    parent: stripe.Subscription | None,
    since: Aftermath,
    taken: Mapping[str | None, fees.Taken],
) -> Invoice:
    state = InvoiceState.REVERSED if since.reversed else _state(invoice)
    intent = await payment_of(client, invoice.id) if state is InvoiceState.OPEN else None
    if intent and intent.status in ("processing", "succeeded"):
        state = InvoiceState.PROCESSING
    elif intent and intent.status == "canceled":
        state = InvoiceState.UNPAYABLE
    finalized_at = time_of(invoice.status_transitions.finalized_at or invoice.created)
    decline = (
        decline_of(invoice, intent, finalized_at) if state in (InvoiceState.OPEN, InvoiceState.UNPAYABLE) else None
    )
    next_attempt = invoice.next_payment_attempt
    lines = owning.lines_of(account, invoice) or invoice.lines.data
    line = max(lines, key=lambda line: line.period.end)
    shared = parent is not None and len(parent["items"].data) > 1 and invoice.subtotal > 0
    amount = (
        invoice.amount_due * sum(each.amount for each in lines) // invoice.subtotal if shared else invoice.amount_due
    )
    basis = Basis.SUBSCRIPTION if parent else Basis(label_of(invoice, BASIS))
    renewal = invoice.billing_reason == "subscription_cycle" or bool(parent and invoice.due_date and invoice.subtotal)
    settled_at = invoice.status_transitions.paid_at or invoice.status_transitions.marked_uncollectible_at
    rows = dig(invoice, "payments", "data") or []
    paid_by = [id_of(row.payment.payment_intent) for row in rows if (row.status, row.payment.type) == _COLLECTED]
    fee = next((taken[each] for each in paid_by if each in taken), fees.Taken())
    return Invoice(
        id=invoice.id,
        subscription_id=parent_of(invoice),
        state=state,
        renewal=renewal,
        price=Money(amount, invoice.currency),
        period_start=time_of(line.period.start),
        period_end=FOREVER if basis is Basis.LIFETIME else time_of(line.period.end),
        issued_at=None if state is InvoiceState.DRAFT else finalized_at,
        due_at=time_of(invoice.due_date) if invoice.due_date else None,
        paid_at=time_of(settled_at) if settled_at else None,
        first_failed_at=finalized_at if decline else None,
        decline=decline,
        automatic=bool(invoice.auto_advance),
        next_attempt_at=time_of(next_attempt) if invoice.auto_advance and next_attempt else None,
        collector_attempts=invoice.attempt_count,
        by_debit=by_debit(dig(intent, "latest_charge")),
        obstacle=dig(invoice, "last_finalization_error", "message") if state is InvoiceState.DRAFT else None,
        basis=basis,
        price_id=id_of(dig(line, "pricing", "price_details", "price")),
        deferral=parent is not None and not renewal and not invoice.subtotal and not _is_free(parent, invoice),
        collected=bool(paid_by),
        refunded_minor=since.refunded_minor,
        dispute=since.dispute,
        taken_back_at=since.taken_back_at,
        receipt_url=dig(invoice, "hosted_invoice_url"),
        fee_minor=fee.fee_minor,
        fee_returned_minor=fee.returned_minor,
    )


async def payment_of(client: stripe.StripeClient, invoice_id: str) -> stripe.PaymentIntent | None:
    """The PaymentIntent that paid the invoice or, failing that, the one through which it can be paid."""
    expand = ["data.payment.payment_intent.latest_charge", "data.payment.payment_intent.payment_method"]
    rows = [row async for row in listed(client, stripe.InvoicePayment, invoice=invoice_id, expand=expand)]
    rows.sort(key=lambda row: (row.status != "paid", not row.is_default))
    intents = (getattr(row.payment, "payment_intent", None) for row in rows)
    return next((intent for intent in intents if is_a(intent, stripe.PaymentIntent)), None)


def is_unpaid_checkout(invoice: stripe.Invoice) -> bool:
    is_checkout = invoice.billing_reason == "subscription_create" and invoice.due_date is None
    return is_checkout and _state(invoice) not in (InvoiceState.PAID, InvoiceState.FORGIVEN)


def _is_free(subscription: stripe.Subscription, invoice: stripe.Invoice) -> bool:
    """Its first invoice is for nothing because its price is."""
    return invoice.billing_reason == "subscription_create" and not subscription["items"].data[0].price.unit_amount


def _state(invoice: stripe.Invoice) -> InvoiceState:
    if (
        invoice.status == "uncollectible"
        and dig(invoice, "status_details", "uncollectible", "reason") == "user_forgiven"
    ):
        return InvoiceState.FORGIVEN
    named = {"draft": InvoiceState.DRAFT, "paid": InvoiceState.PAID, "void": InvoiceState.VOID}
    return named.get(invoice.status or "", InvoiceState.OPEN)
