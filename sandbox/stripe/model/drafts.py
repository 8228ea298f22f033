"""Writing a subscription's invoices."""

from sandbox.stripe.model.resources import Customer, Invoice, Json, Product, Subscription, list_of, snapshot
from sandbox.stripe.model.store import HOUR, Store
from sandbox.stripe.wire.schema import null_fields

DRAFT_WINDOW = HOUR


def create(store: Store, subscription: Subscription, reason: str, period: tuple[int, int], *, auto: bool) -> Invoice:
    """With `auto`, Stripe finalises and charges the draft by itself."""
    invoice = store.add(Invoice, **_contents(store, subscription, reason, period), auto_advance=auto)
    invoice["lines"]["url"] = f"/v1/invoices/{invoice.id}/lines"
    invoice["lines"]["data"][0]["invoice"] = invoice.id
    if auto:
        invoice["automatically_finalizes_at"] = invoice["next_payment_attempt"] = store.now + DRAFT_WINDOW
    invoice.subscription = subscription
    subscription.invoices.append(invoice)
    subscription["latest_invoice"] = invoice.id
    store.emit("invoice.created", invoice)
    return invoice


def preview(store: Store, subscription: Subscription, period: tuple[int, int]) -> Json:
    """The invoice in `invoice.upcoming`, which has no id."""
    identity = {"object": "invoice", "created": period[0], "livemode": False}
    contents = _contents(store, subscription, "upcoming", period)
    return identity | null_fields("invoice") | contents | {"next_payment_attempt": period[0] + DRAFT_WINDOW}


def _contents(store: Store, subscription: Subscription, reason: str, period: tuple[int, int]) -> Json:
    customer = store.get(Customer, subscription["customer"])
    line = _line(store, subscription, period, free=reason != "upcoming" and subscription["status"] == "trialing")
    totals = ("amount_due", "amount_remaining", "subtotal", "subtotal_excluding_tax", "total", "total_excluding_tax")
    details = {"subscription": subscription.id, "metadata": dict(subscription["metadata"])}
    settings = snapshot(subscription["payment_settings"])
    looks_back = reason == "subscription_cycle"
    return {
        **dict.fromkeys(totals, line["amount"]),
        **dict.fromkeys(("amount_overpaid", "amount_paid", "amount_shipping", "attempt_count", "starting_balance"), 0),
        **dict.fromkeys(("post_payment_credit_notes_amount", "pre_payment_credit_notes_amount"), 0),
        **{field: [] for field in ("default_tax_rates", "discounts", "total_discount_amounts", "total_taxes")},
        "attempted": False,
        "automatic_tax": {"enabled": False},
        "billing_reason": reason,
        "collection_method": "charge_automatically",
        "currency": subscription["currency"],
        "customer": customer.id,
        "customer_email": customer["email"],
        "customer_name": customer["name"],
        "issuer": {"type": "self"},
        "lines": list_of([line], "/v1/invoices/upcoming/lines"),
        "metadata": {},
        "parent": {"type": "subscription_details", "quote_details": None, "subscription_details": details},
        "payment_settings": {field: settings[field] for field in ("payment_method_options", "payment_method_types")},
        # These two look back over the period that has ended. The period being sold is on the line.
        "period_start": subscription.item["current_period_start"] if looks_back else store.now,
        "period_end": store.now,
        "status": "draft",
        "status_transitions": dict.fromkeys(("finalized_at", "marked_uncollectible_at", "paid_at", "voided_at")),
    }


def _line(store: Store, subscription: Subscription, period: tuple[int, int], *, free: bool) -> Json:
    price = subscription.item["price"]
    name = store.get(Product, price["product"])["name"]
    amount = 0 if free else price["unit_amount"] * subscription.item["quantity"]
    details = {"proration": False, "subscription": subscription.id, "subscription_item": subscription.item["id"]}
    return {
        "id": store.new_id("il"),
        "object": "line_item",
        "amount": amount,
        "currency": price["currency"],
        "description": f"Trial period for {name}" if free else f"{subscription.item['quantity']} × {name}",
        "discount_amounts": [],
        "discountable": True,
        "discounts": [],
        "invoice": None,
        "livemode": False,
        "metadata": dict(subscription["metadata"]),
        "parent": {
            "type": "subscription_item_details",
            "invoice_item_details": None,
            "subscription_item_details": details,
        },
        "period": {"start": period[0], "end": period[1]},
        "pricing": {
            "type": "price_details",
            "price_details": {"price": price["id"], "product": price["product"]},
            "unit_amount_decimal": "0" if free else price["unit_amount_decimal"],
        },
        "quantity": subscription.item["quantity"],
        "subtotal": amount,
        "taxes": [],
    }
