"""Products and prices."""

from sandbox.stripe.errors import Refusal, not_modelled
from sandbox.stripe.model import money
from sandbox.stripe.model.resources import Json, Price, Product
from sandbox.stripe.model.store import Store

_INTERVALS_IN_THREE_YEARS = {"day": 1095, "week": 156, "month": 36, "year": 3}


def create_product(store: Store, fields: Json) -> Product:
    defaults = {"active": True, "images": [], "marketing_features": [], "metadata": {}}
    product = store.add(Product, type="service", updated=store.now, **(defaults | fields))
    store.emit("product.created", product)
    return product


def create_price(store: Store, fields: Json) -> Price:
    store.get(Product, fields["product"], "product")
    currency, amount = fields["currency"].lower(), fields["unit_amount"]
    money.check_price(amount, currency)
    recurring = _recurring(fields["recurring"]) if "recurring" in fields else None
    amounts: Json = {"billing_scheme": "per_unit", "unit_amount_decimal": str(amount)}
    if fields.get("tiers_mode"):
        amounts = {"billing_scheme": "tiered", "unit_amount": None}
    price = store.add(
        Price,
        **({"active": True, "metadata": {}} | fields | amounts | {"currency": currency, "recurring": recurring}),
        tax_behavior="unspecified",
        type="recurring" if recurring else "one_time",
    )
    store.emit("price.created", price)
    if recurring:
        store.emit("plan.created", as_plan(price))
    return price


def check_usable(price: Price, price_type: str, param: str, currency: str | None = None) -> None:
    if not price["active"]:
        raise Refusal("The price specified is inactive. This field only accepts active prices.", param=param)
    if price["type"] != price_type:
        raise Refusal(f"This field only accepts prices with `type={price_type}`.", param=param)
    if price["billing_scheme"] == "tiered" or (price["recurring"] or {}).get("usage_type") == "metered":
        raise not_modelled("billing a tiered or metered price")
    if currency not in (None, price["currency"]):
        message = f"The price specified only supports `{price['currency']}`, and not the expected `{currency}`."
        raise Refusal(message, param=param)


def as_plan(price: Price) -> Json:
    """The legacy view of a recurring price."""
    shared = ("id", "active", "billing_scheme", "created", "currency", "livemode", "metadata", "nickname", "product")
    amounts = {"amount": price["unit_amount"], "amount_decimal": price["unit_amount_decimal"]}
    return {"object": "plan", **{field: price[field] for field in shared}, **amounts, **price["recurring"]}


def _recurring(given: Json) -> Json:
    recurring = {"interval_count": 1, "meter": None, "trial_period_days": None, "usage_type": "licensed"} | given
    if not 1 <= given.get("interval_count", 1) <= _INTERVALS_IN_THREE_YEARS[given["interval"]]:
        raise Refusal("The billing interval must be at most three years.", param="recurring[interval_count]")
    return recurring
