"""What every draft invoice holds, whether or not it is a subscription's: its fields, lines and totals."""

from sandbox.stripe.model import discounts
from sandbox.stripe.model.resources import Customer, Discount, Json, list_of
from sandbox.stripe.model.store import Store


def blank(store: Store, customer: Customer, currency: str, reason: str) -> Json:
    return {
        **dict.fromkeys(("amount_overpaid", "amount_paid", "amount_shipping", "attempt_count", "starting_balance"), 0),
        **dict.fromkeys(("post_payment_credit_notes_amount", "pre_payment_credit_notes_amount"), 0),
        **{field: [] for field in ("default_tax_rates", "discounts", "total_taxes")},
        "attempted": False,
        "automatic_tax": {"enabled": False},
        "billing_reason": reason,
        "collection_method": "charge_automatically",
        "currency": currency,
        "customer": customer.id,
        "customer_email": customer["email"],
        "customer_name": customer["name"],
        "issuer": {"type": "self"},
        "lines": list_of([], "/v1/invoices/upcoming/lines"),
        "metadata": {},
        "period_start": store.now,
        "period_end": store.now,
        "status": "draft",
        "status_transitions": dict.fromkeys(("finalized_at", "marked_uncollectible_at", "paid_at", "voided_at")),
    }


def line(store: Store, price: Json, period: tuple[int, int], *, free: bool = False, quantity: int = 1) -> Json:
    unit_amount = 0 if free else price["unit_amount"]
    amount = unit_amount * quantity
    return {
        "id": store.new_id("il"),
        "object": "line_item",
        "amount": amount,
        "currency": price["currency"],
        "discount_amounts": [],
        "discountable": True,
        "discounts": [],
        "invoice": None,
        "livemode": store.livemode,
        "period": {"start": period[0], "end": period[1]},
        "pricing": {
            "type": "price_details",
            "price_details": {"price": price["id"], "product": price["product"]},
            "unit_amount_decimal": str(unit_amount),
        },
        "quantity": quantity,
        "subtotal": amount,
        "taxes": [],
    }


def add_up(store: Store, invoice: Json) -> None:
    """A line's own amount is before the invoice's discount."""
    lines = invoice["lines"]["data"]
    total = subtotal = sum(each["amount"] for each in lines)
    invoice["total_discount_amounts"] = []
    for discount_id in invoice["discounts"]:
        off = discounts.reduction(store.get(Discount, discount_id).coupon, total)
        invoice["total_discount_amounts"].append({"amount": off, "discount": discount_id})
        _share_out(lines, off, discount_id)
        total -= off
    invoice.update(dict.fromkeys(("subtotal", "subtotal_excluding_tax"), subtotal))
    invoice.update(dict.fromkeys(("amount_due", "amount_remaining", "total", "total_excluding_tax"), total))


def _share_out(lines: list[Json], off: int, discount_id: str) -> None:
    rest = sum(each["amount"] for each in lines)
    for each in lines:
        share = off * each["amount"] // rest if rest else 0
        each["discount_amounts"] = [{"amount": share, "discount": discount_id}]
        off, rest = off - share, rest - each["amount"]
