"""Application fees, and the parameters that ask for one."""

from sandbox.stripe.api.routing import Call, endpoint, listable, retrievable
from sandbox.stripe.errors import Refusal
from sandbox.stripe.model import fees
from sandbox.stripe.model.resources import ApplicationFee, FeeRefund, Json

retrievable(ApplicationFee)
listable(ApplicationFee, "charge")


@endpoint("POST /v1/application_fees/:id/refunds", FeeRefund.kind, "Create", "amount metadata")
def refund(call: Call) -> Json:
    return fees.refund(call.store, call.subject(ApplicationFee), call.params.get("amount"), call.metadata())


def percent(call: Call) -> Json:
    """The field to set on a subscription, if it was given."""
    param = "application_fee_percent"
    given = call.pick(param)
    if (value := given.get(param)) is not None:
        _require_connected(call, param)
        if not 0 <= value <= 100 or round(value, 2) != value:
            raise Refusal(f"Invalid {param}: it must be between 0 and 100, with two decimals at most.", param=param)
    return given


def amount(call: Call) -> int | None:
    param = "application_fee_amount"
    value: int | None = call.params.get(param)
    if value is not None:
        _require_connected(call, param)
        if value < 0:
            raise Refusal("Invalid non-negative integer", code="parameter_invalid_integer", param=param)
    return value


def _require_connected(call: Call, param: str) -> None:
    if call.store.account is None:
        message = f"Can only apply an {param} on behalf of another account, using the Stripe-Account header."
        raise Refusal(message, param=param)
