"""Coupons, and the discounts that come of redeeming them."""

from decimal import ROUND_HALF_UP, Decimal

from sandbox.stripe.errors import Refusal, not_modelled
from sandbox.stripe.model import money
from sandbox.stripe.model.resources import Coupon, Discount, Invoice, Json, Subscription
from sandbox.stripe.model.store import Store

LONGEST_NAME = 40


def create_coupon(store: Store, fields: Json) -> Coupon:
    fields = {"duration": "once"} | fields
    if "currency" in fields:
        fields["currency"] = fields["currency"].lower()
    _check_size(fields)
    if fields["duration"] == "repeating":
        raise not_modelled("repeating coupons")
    if len(fields.get("name", "")) > LONGEST_NAME:
        raise Refusal(f"Invalid string: must be at most {LONGEST_NAME} characters.", param="name")
    coupon = store.add(Coupon, id=store.token(8), times_redeemed=0, valid=True, **fields)
    store.emit("coupon.created", coupon)
    return coupon


def redeem(store: Store, coupon: Coupon | None, holder: Subscription | Invoice) -> None:
    """It takes the place of any discount that the holder has. None only takes that away."""
    for discount_id in holder["discounts"]:
        store.emit("customer.discount.deleted", store.get(Discount, discount_id))
    holder["discounts"] = []
    if coupon is None:
        return
    source = {"type": "coupon", "coupon": coupon.id}
    discount = store.add(
        Discount, customer=holder["customer"], source=source, start=store.now, **{holder.kind: holder.id}
    )
    del discount["created"], discount["livemode"]
    discount.coupon = coupon
    coupon["times_redeemed"] += 1
    holder["discounts"] = [discount.id]
    store.emit("customer.discount.created", discount)


def spend(store: Store, invoice: Invoice) -> None:
    """A `once` discount leaves its subscription as the invoice that has it is finalised."""
    subscription = invoice.subscription
    if not invoice["discounts"] or invoice["discounts"] != subscription["discounts"]:
        return
    once = store.get(Discount, invoice["discounts"][0]).coupon["duration"] == "once"
    if once and (invoice["subtotal"] or store.switches.trial_spends_once_coupon):
        redeem(store, None, subscription)


def reduction(coupon: Coupon, amount: int) -> int:
    if coupon["amount_off"]:
        return int(min(amount, coupon["amount_off"]))
    return int((amount * Decimal(str(coupon["percent_off"])) / 100).to_integral_value(ROUND_HALF_UP))


def _check_size(fields: Json) -> None:
    if ("percent_off" in fields) == ("amount_off" in fields):
        raise Refusal("You must pass exactly one of these parameters: amount_off, percent_off.")
    if "percent_off" in fields:
        if not 0 < fields["percent_off"] <= 100:
            raise Refusal("The percentage must be above 0 and at most 100.", param="percent_off")
    elif "currency" not in fields:
        raise Refusal("You must pass `currency` with `amount_off`.", code="parameter_missing", param="currency")
    elif fields["amount_off"] < 1:
        raise Refusal("This value must be greater than or equal to 1.", param="amount_off")
    else:
        money.check_price(fields["amount_off"], fields["currency"], "amount_off")
