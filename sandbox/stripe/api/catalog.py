"""Products and prices."""

from sandbox.stripe.api.routing import Call, endpoint, listable, retrievable
from sandbox.stripe.model import catalog
from sandbox.stripe.model.resources import Json, Price, Product
from sandbox.stripe.wire.params import missing

retrievable(Product)
retrievable(Price)
listable(Product, "active")


@endpoint("POST /v1/products", "product", "Create", "active description metadata name")
def create_product(call: Call) -> Json:
    fields = call.pick("active", "description", "name")
    return catalog.create_product(call.store, fields | {"metadata": call.metadata()})


@endpoint("POST /v1/products/:id", "product", "Update", "active description metadata name")
def update_product(call: Call) -> Json:
    product = call.subject(Product)
    fields = call.pick("active", "description", "name")
    call.store.update(product, **fields, metadata=call.metadata(product["metadata"]), updated=call.store.now)
    return product


@endpoint(
    "POST /v1/prices",
    "price",
    "Create",
    "active currency metadata nickname product recurring.interval recurring.interval_count unit_amount",
)
def create_price(call: Call) -> Json:
    for param in ("product", "unit_amount"):
        if param not in call.params:
            raise missing(param)
    fields = call.pick("active", "currency", "nickname", "product", "recurring", "unit_amount")
    return catalog.create_price(call.store, fields | {"metadata": call.metadata()})


@endpoint("GET /v1/prices", "price", "List", "active currency product type")
def list_prices(call: Call) -> Json:
    rows = call.matching(Price, "currency", "product", "type")
    return call.page(Price, [row for row in rows if row["active"] == call.params.get("active", True)])


@endpoint("POST /v1/prices/:id", "price", "Update", "active metadata nickname")
def update_price(call: Call) -> Json:
    price = call.subject(Price)
    call.store.update(price, **call.pick("active", "nickname"), metadata=call.metadata(price["metadata"]))
    return price
