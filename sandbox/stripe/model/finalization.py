"""Finalising a draft, which for a renewal can fail."""

from sandbox.stripe.errors import Refusal
from sandbox.stripe.model import discounts, invoices
from sandbox.stripe.model.drafts import DRAFT_WINDOW
from sandbox.stripe.model.resources import Invoice, snapshot
from sandbox.stripe.model.store import Store


def finalize(store: Store, invoice: Invoice) -> None:
    invoices.require(invoice, "finalize", "draft")
    if invoice.owner and (code := store.switches.finalization_error):
        refusal = Refusal(f"This invoice could not be finalized: {code}.", code=code)
        _record_failure(store, invoice, refusal)
        raise refusal
    if invoice["last_finalization_error"]:
        _clear_failure(store, invoice)
    invoices.finalize(store, invoice)
    if invoice.owner and invoice["discounts"]:
        with store.changing(invoice.owner):
            discounts.spend(store, invoice)


def _record_failure(store: Store, invoice: Invoice, refusal: Refusal) -> None:
    error = snapshot(refusal.error)
    store.update(invoice, last_finalization_error=error, automatically_finalizes_at=None, next_payment_attempt=None)
    store.emit("invoice.finalization_failed", invoice)
    _flag(store, invoice)


def _clear_failure(store: Store, invoice: Invoice) -> None:
    attempt_at = store.now + DRAFT_WINDOW if invoice["auto_advance"] else None
    store.update(invoice, last_finalization_error=None, next_payment_attempt=attempt_at)
    if not any(each["last_finalization_error"] for each in invoice.subscription.invoices):
        store.update(invoice.subscription, collection_details=None)


def _flag(store: Store, invoice: Invoice) -> None:
    reason = "failed_invoice_finalization"
    attention = {"reason": reason, reason: {"failed_at": store.now, "invoice": invoice.id}}
    store.update(invoice.subscription, collection_details={"requires_attention": attention})
