"""An invoice's own changes of status. What they mean for its subscription is in `statuses`."""

from sandbox.stripe.errors import Refusal
from sandbox.stripe.model import money, payments
from sandbox.stripe.model.resources import Customer, Invoice, InvoicePayment, Json
from sandbox.stripe.model.store import Store


def require(invoice: Invoice, action: str, *statuses: str) -> None:
    if invoice["status"] not in statuses:
        raise Refusal(f"You can only {action} {' or '.join(statuses)} invoices. This one is {invoice['status']}.")
    if invoice.processing:
        raise Refusal(f"You cannot {action} an invoice while a payment on it is processing.")


def finalize(store: Store, invoice: Invoice) -> None:
    require(invoice, "finalize", "draft")
    customer = store.get(Customer, invoice["customer"])
    with store.changing(invoice):
        _apply_balance(invoice, customer)
        invoice.update(
            status="open",
            automatically_finalizes_at=None,
            effective_at=store.now,
            hosted_invoice_url=f"{store.url}/i/{invoice.id}",
            number=f"{customer['invoice_prefix']}-{customer['next_invoice_sequence']:04}",
        )
        invoice["status_transitions"]["finalized_at"] = store.now
    customer["next_invoice_sequence"] += 1
    if invoice["amount_due"]:
        _open_payment(store, invoice)
    store.emit("invoice.finalized", invoice)
    if not invoice["amount_due"]:
        mark_paid(store, invoice)


def mark_paid(store: Store, invoice: Invoice) -> None:
    _close(store, invoice, "paid", "paid_at", **_paid_in_full(invoice))
    store.emit("invoice.paid", invoice)
    store.emit("invoice.payment_succeeded", invoice)
    if invoice.default_payment is not None:
        _settle_payment(store, invoice.default_payment)


def mark_paid_out_of_band(store: Store, invoice: Invoice) -> None:
    _cancel_payment(store, invoice, "duplicate")
    _close(store, invoice, "paid", "paid_at", **_paid_in_full(invoice), amount_paid_off_stripe=invoice["amount_due"])
    store.emit("invoice.paid", invoice)
    record = {"type": "payment_record", "payment_record": store.new_id("pr")}
    _settle_payment(store, _add_payment(store, invoice, record, is_default=False))


def void(store: Store, invoice: Invoice) -> None:
    require(invoice, "void", "open", "uncollectible")
    _cancel_payment(store, invoice, "void_invoice")
    store.get(Customer, invoice["customer"])["balance"] += invoice["starting_balance"]
    _close(store, invoice, "void", "voided_at", status_details=None)
    store.emit("invoice.voided", invoice)


def mark_uncollectible(store: Store, invoice: Invoice, reason: str) -> None:
    require(invoice, "write off", "open")
    details = {"uncollectible": {"reason": reason}}
    _close(store, invoice, "uncollectible", "marked_uncollectible_at", status_details=details)
    store.emit("invoice.marked_uncollectible", invoice)


def stop_collecting(store: Store, invoice: Invoice) -> None:
    store.update(invoice, auto_advance=False, next_payment_attempt=None, automatically_finalizes_at=None)


def _apply_balance(invoice: Invoice, customer: Customer) -> None:
    """A total under the minimum charge is carried over to the customer's next invoice."""
    owed = invoice["total"] + customer["balance"]
    due = owed if invoice["total"] and owed >= money.minimum_charge(invoice["currency"]) else 0
    invoice.update(starting_balance=customer["balance"], ending_balance=owed - due)
    invoice.update(amount_due=due, amount_remaining=due)
    customer["balance"] = owed - due


def _paid_in_full(invoice: Invoice) -> Json:
    return {"amount_paid": invoice["amount_due"], "amount_remaining": 0, "attempted": True, "status_details": None}


def _close(store: Store, invoice: Invoice, status: str, stamp: str, **fields: object) -> None:
    with store.changing(invoice):
        invoice.update(fields, status=status, auto_advance=False, next_payment_attempt=None)
        invoice["status_transitions"][stamp] = store.now
    invoice.expires_at = invoice.final_action_at = None


def _open_payment(store: Store, invoice: Invoice) -> None:
    saves_default = invoice.owner is not None and invoice.owner.saves_card
    first = invoice["billing_reason"] == "subscription_create"
    saves_card = first or (saves_default and store.switches.renewal_payment_saves_card)
    invoice.intent = payments.create(store, invoice, saves_card=saves_card)
    payment = {"type": "payment_intent", "payment_intent": invoice.intent.id}
    invoice.default_payment = _add_payment(store, invoice, payment, is_default=True)


def _add_payment(store: Store, invoice: Invoice, payment: Json, *, is_default: bool) -> InvoicePayment:
    added = store.add(
        InvoicePayment,
        amount_requested=invoice["amount_due"],
        currency=invoice["currency"],
        invoice=invoice.id,
        is_default=is_default,
        payment=payment,
        status="open",
        status_transitions={"canceled_at": None, "paid_at": None},
    )
    invoice.payments += (added,)
    return added


def _settle_payment(store: Store, payment: InvoicePayment) -> None:
    payment.update(status="paid", amount_paid=payment["amount_requested"])
    payment["status_transitions"]["paid_at"] = store.now
    store.emit("invoice_payment.paid", payment)


def _cancel_payment(store: Store, invoice: Invoice, reason: str) -> None:
    if invoice.intent is not None and invoice.default_payment is not None:
        payments.cancel(store, invoice.intent, reason)
        invoice.default_payment["status"] = "canceled"
        invoice.default_payment["status_transitions"]["canceled_at"] = store.now
