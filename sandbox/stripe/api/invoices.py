"""Invoices and their payments."""

from sandbox.stripe.api import fees
from sandbox.stripe.api.one_offs import refuse_auto_advance
from sandbox.stripe.api.routing import Call, endpoint, retrievable
from sandbox.stripe.errors import Refusal
from sandbox.stripe.model import cards, collection, dunning, invoices
from sandbox.stripe.model.resources import Invoice, InvoicePayment, Json, Subscription

retrievable(Invoice)
retrievable(InvoicePayment)


@endpoint("GET /v1/invoices", "invoice", "List", "customer status subscription")
def list_invoices(call: Call) -> Json:
    rows = call.matching(Invoice, "customer", "status")
    if "subscription" in call.params:
        subscription = call.named(Subscription, "subscription")
        rows = [row for row in rows if row.owner is subscription]
    return call.page(Invoice, rows)


@endpoint("POST /v1/invoices/:id", "invoice", "Update", "application_fee_amount auto_advance metadata")
def update(call: Call) -> Json:
    invoice = call.subject(Invoice)
    if invoice.owner is None:
        refuse_auto_advance(call)
    if (fee_amount := fees.amount(call)) is not None:
        _set_fee(call, invoice, fee_amount)
    if "auto_advance" in call.params:
        if invoice["status"] not in ("draft", "open"):
            raise Refusal(f"You cannot change `auto_advance` on a {invoice['status']} invoice.", param="auto_advance")
        dunning.set_auto_advance(call.store, invoice, enabled=call.params["auto_advance"])
    call.store.update(invoice, metadata=call.metadata(invoice["metadata"]))
    return invoice


@endpoint("POST /v1/invoices/:id/pay", "invoice", "Pay", "off_session paid_out_of_band payment_method")
def pay(call: Call) -> Json:
    invoice = call.subject(Invoice)
    card_id = call.params.get("payment_method")
    if not call.params.get("paid_out_of_band"):
        card = cards.saved(call.store, card_id, invoice["customer"], "payment_method") if card_id else None
        collection.pay(call.store, invoice, card, off_session=call.params.get("off_session", True))
    elif card_id:
        raise Refusal("You may only specify one of these parameters: paid_out_of_band, payment_method.")
    else:
        collection.pay_out_of_band(call.store, invoice)
    return invoice


@endpoint("POST /v1/invoices/:id/finalize", "invoice", "FinalizeInvoice", "auto_advance")
def finalize(call: Call) -> Json:
    invoice = call.subject(Invoice)
    invoices.require(invoice, "finalize", "draft")
    if invoice.owner is None:
        refuse_auto_advance(call)
    dunning.set_auto_advance(call.store, invoice, enabled=call.params.get("auto_advance", invoice["auto_advance"]))
    collection.finalize(call.store, invoice)
    return invoice


@endpoint("POST /v1/invoices/:id/void", "invoice", "VoidInvoice")
def void(call: Call) -> Json:
    invoice = call.subject(Invoice)
    collection.void(call.store, invoice)
    return invoice


@endpoint("GET /v1/invoice_payments", "invoice_payment", "List", "invoice payment status")
def list_invoice_payments(call: Call) -> Json:
    if "invoice" in call.params:
        call.named(Invoice, "invoice")
    wanted = call.params.get("payment", {}).items()
    rows = call.matching(InvoicePayment, "invoice", "status")
    return call.page(InvoicePayment, [row for row in rows if wanted <= row["payment"].items()])


def _set_fee(call: Call, invoice: Invoice, amount: int) -> None:
    if invoice["application"] != call.store.application:
        message = "You cannot add an application fee to an invoice that your application did not create."
        raise Refusal(message, param="application_fee_amount")
    invoices.require(invoice, "set an application fee on", "draft")
    invoice.fee_amount = amount
