"""Making and deleting one-off invoices. Once written, they are finalised and paid as any other is."""

from sandbox.stripe.api import coupons, fees
from sandbox.stripe.api.routing import Call, endpoint, retrievable
from sandbox.stripe.errors import Refusal, not_modelled
from sandbox.stripe.model import accounts, methods, money, one_offs
from sandbox.stripe.model.resources import Customer, Invoice, InvoiceItem, Json, Price, tombstone

retrievable(InvoiceItem)


@endpoint(
    "POST /v1/invoices",
    "invoice",
    "Create",
    "application_fee_amount auto_advance collection_method currency customer description discounts.coupon metadata "
    "payment_settings.payment_method_types pending_invoice_items_behavior",
)
def create(call: Call) -> Json:
    customer = call.named(Customer, "customer")
    refuse_auto_advance(call)
    accounts.require_new_sales(call.store)
    if call.params.get("collection_method") == "send_invoice":
        raise not_modelled("`collection_method=send_invoice`")
    currency = call.params.get("currency", customer["currency"] or "usd").lower()
    money.check_currency(currency)
    types = call.params.get("payment_settings", {}).get("payment_method_types") or None
    settings = {"payment_method_options": None, "payment_method_types": types}
    methods.check_settings(call.store, settings, currency)
    fields = call.pick("description") | {"metadata": call.metadata(), "payment_settings": settings}
    fields["application"], fee_amount = call.store.application, fees.amount(call)
    invoice = one_offs.create(call.store, customer, currency, coupons.to_redeem(call, currency), fields)
    invoice.fee_amount = fee_amount
    return invoice


@endpoint("DELETE /v1/invoices/:id", "invoice", "Delete")
def delete(call: Call) -> Json:
    invoice = call.subject(Invoice)
    one_offs.delete(call.store, invoice)
    return tombstone(invoice)


@endpoint(
    "POST /v1/invoiceitems", "invoiceitem", "Create", "customer description invoice metadata period pricing.price"
)
def create_item(call: Call) -> Json:
    customer = call.named(Customer, "customer")
    if "invoice" not in call.params or "pricing" not in call.params:
        raise not_modelled("invoice items without an `invoice` and a `pricing[price]`")
    invoice = call.named(Invoice, "invoice")
    if invoice.owner is not None:
        raise not_modelled("adding items to a subscription's invoice")
    if invoice["customer"] != customer.id:
        raise Refusal(f"The invoice {invoice.id} does not belong to the customer {customer.id}.", param="invoice")
    price = call.store.get(Price, call.params["pricing"]["price"], "pricing[price]")
    fields = call.pick("description") | {"metadata": call.metadata()}
    return one_offs.add_item(call.store, invoice, price, _period(call), fields)


def refuse_auto_advance(call: Call) -> None:
    if call.params.get("auto_advance"):
        raise not_modelled("`auto_advance` on a one-off invoice")


def _period(call: Call) -> tuple[int, int]:
    period = call.params.get("period", {"start": call.store.now, "end": call.store.now})
    if period["end"] < period["start"]:
        raise Refusal("The end of the period must not be before its start.", param="period[end]")
    return period["start"], period["end"]
