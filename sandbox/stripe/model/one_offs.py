"""Writing invoices that belong to no subscription."""

from sandbox.stripe.errors import Refusal
from sandbox.stripe.model import catalog, contents, discounts, invoices
from sandbox.stripe.model.resources import Coupon, Customer, Invoice, InvoiceItem, Json, Price, Product, snapshot
from sandbox.stripe.model.store import Store


def create(store: Store, customer: Customer, currency: str, coupon: Coupon | None, fields: Json) -> Invoice:
    invoice = store.add(Invoice, **(contents.blank(store, customer, currency, "manual") | fields), auto_advance=False)
    invoice["lines"]["url"] = f"/v1/invoices/{invoice.id}/lines"
    customer["currency"] = customer["currency"] or currency
    discounts.redeem(store, coupon, invoice)
    contents.add_up(store, invoice)
    store.emit("invoice.created", invoice)
    return invoice


def add_item(store: Store, invoice: Invoice, price: Price, period: tuple[int, int], fields: Json) -> InvoiceItem:
    invoices.require(invoice, "add items to", "draft")
    catalog.check_usable(price, "one_time", "pricing[price]", invoice["currency"])
    fields = {"description": store.get(Product, price["product"])["name"]} | fields
    line = contents.line(store, price, period) | fields | {"invoice": invoice.id}
    shared = ("amount", "currency", "description", "discountable", "discounts", "invoice", "metadata", "period")
    item = store.add(
        InvoiceItem,
        **snapshot({field: line[field] for field in (*shared, "pricing", "quantity")}),
        customer=invoice["customer"],
        proration=False,
        quantity_decimal="1",
        tax_rates=[],
    )
    item["date"] = item.pop("created")
    details = {"invoice_item": item.id, "proration": False, "subscription": None}
    line["parent"] = {
        "type": "invoice_item_details",
        "invoice_item_details": details,
        "subscription_item_details": None,
    }
    store.emit("invoiceitem.created", item)
    with store.changing(invoice):
        invoice["lines"]["data"].append(line)
        contents.add_up(store, invoice)
    return item


def delete(store: Store, invoice: Invoice) -> None:
    if invoice.owner is not None:
        raise Refusal("You can't delete invoices created by subscriptions.")
    invoices.require(invoice, "delete", "draft")
    for line in invoice["lines"]["data"]:
        item = store.get(InvoiceItem, line["parent"]["invoice_item_details"]["invoice_item"])
        store.remove(item)
        store.emit("invoiceitem.deleted", item)
    store.remove(invoice)
    store.emit("invoice.deleted", invoice)
