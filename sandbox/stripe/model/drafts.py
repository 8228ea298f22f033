"""Writing a subscription's invoices."""

from sandbox.stripe.model import contents
from sandbox.stripe.model.resources import Customer, Invoice, Json, Product, Subscription, snapshot
from sandbox.stripe.model.store import HOUR, Store
from sandbox.stripe.wire.schema import null_fields

DRAFT_WINDOW = HOUR


def create(store: Store, subscription: Subscription, reason: str, period: tuple[int, int], *, auto: bool) -> Invoice:
    """With `auto`, Stripe finalises and charges the draft by itself."""
    invoice = store.add(Invoice, **_contents(store, subscription, reason, period), auto_advance=auto)
    invoice["lines"]["url"] = f"/v1/invoices/{invoice.id}/lines"
    for line in invoice["lines"]["data"]:
        line["invoice"] = invoice.id
    if auto:
        invoice["automatically_finalizes_at"] = invoice["next_payment_attempt"] = store.now + DRAFT_WINDOW
    invoice.owner, invoice.drafted_fee_percent = subscription, subscription["application_fee_percent"]
    subscription.invoices.append(invoice)
    subscription["latest_invoice"] = invoice.id
    store.emit("invoice.created", invoice)
    return invoice


def preview(store: Store, subscription: Subscription, period: tuple[int, int]) -> Json:
    """The invoice in `invoice.upcoming`, which has no id."""
    identity = {"object": "invoice", "created": period[0], "livemode": store.livemode}
    upcoming = _contents(store, subscription, "upcoming", period)
    return identity | null_fields("invoice") | upcoming | {"next_payment_attempt": period[0] + DRAFT_WINDOW}


def _contents(store: Store, subscription: Subscription, reason: str, period: tuple[int, int]) -> Json:
    invoice = contents.blank(store, store.get(Customer, subscription["customer"]), subscription["currency"], reason)
    free = reason != "upcoming" and subscription["status"] == "trialing"
    invoice["lines"]["data"] = [_line(store, subscription, item, period, free=free) for item in subscription.all_items]
    details = {"subscription": subscription.id, "metadata": dict(subscription["metadata"])}
    settings = snapshot(subscription["payment_settings"])
    invoice.update(
        application=subscription["application"],
        collection_method=subscription["collection_method"],
        discounts=list(subscription["discounts"]),
        parent={"type": "subscription_details", "quote_details": None, "subscription_details": details},
        payment_settings={field: settings[field] for field in ("payment_method_options", "payment_method_types")},
    )
    if reason == "subscription_cycle":
        # The invoice's own period looks back over the one that has ended. The period being sold is on the line.
        invoice["period_start"] = subscription.item["current_period_start"]
    contents.add_up(store, invoice)
    return invoice


def _line(store: Store, subscription: Subscription, item: Json, period: tuple[int, int], *, free: bool) -> Json:
    price, quantity = item["price"], item["quantity"]
    name = store.get(Product, price["product"])["name"]
    details = {"proration": False, "subscription": subscription.id, "subscription_item": item["id"]}
    return contents.line(store, price, period, free=free, quantity=quantity) | {
        "description": f"Trial period for {name}" if free else f"{quantity} × {name}",
        "metadata": dict(subscription["metadata"]),
        "parent": {
            "type": "subscription_item_details",
            "invoice_item_details": None,
            "subscription_item_details": details,
        },
    }
