"""Coupons, and the `discounts` parameter that redeems one."""

from sandbox.stripe.api.routing import Call, endpoint, retrievable
from sandbox.stripe.errors import Refusal, not_modelled
from sandbox.stripe.model import discounts
from sandbox.stripe.model.resources import Coupon, Json

retrievable(Coupon)


@endpoint("POST /v1/coupons", "coupon", "Create", "amount_off currency duration metadata name percent_off")
def create(call: Call) -> Json:
    fields = call.pick("amount_off", "currency", "duration", "name", "percent_off")
    return discounts.create_coupon(call.store, fields | {"metadata": call.metadata()})


def to_redeem(call: Call, currency: str) -> Coupon | None:
    if not (given := call.params.get("discounts")):
        return None
    if len(given) > 1:
        raise not_modelled("several discounts at once")
    param = "discounts[0][coupon]"
    coupon = call.store.get(Coupon, given[0]["coupon"], param)
    if coupon["amount_off"] and coupon["currency"] != currency:
        raise Refusal(f"The coupon is in {coupon['currency']}, so it cannot be applied in {currency}.", param=param)
    return coupon
