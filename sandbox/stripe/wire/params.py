"""Holding a decoded form against the SDK's parameter types, and giving its values those types."""

import re
from collections.abc import Collection
from decimal import Decimal
from typing import Any, Literal, get_args, get_origin

from sandbox.stripe.errors import Refusal, not_modelled
from sandbox.stripe.wire.schema import ListOf, fields

# Stripe lets an empty string unset these, although the SDK types them as plain strings.
_UNSETTABLE = {
    "CustomerCreateParams": ("description", "email", "name"),
    "CustomerUpdateParams": ("description", "email", "name"),
    "CustomerUpdateParamsInvoiceSettings": ("default_payment_method",),
    "SubscriptionUpdateParams": ("default_payment_method",),
}
# An empty string clears these lists, wherever their entries are modelled.
_CLEARED_WITH = {"discounts": "discounts.coupon"}


def parse(form: dict[str, Any], shape: type, path: str = "") -> dict[str, Any]:
    known = fields(shape)
    for name in form:
        if name not in known:
            raise _unknown(_join(path, name), shape)
    for name, field in known.items():
        if field.required and name not in form:
            raise missing(_join(path, name))
    unsettable = _UNSETTABLE.get(shape.__name__, ())
    return {
        name: "" if value == "" and name in unsettable else _coerce(value, known[name].arms, _join(path, name))
        for name, value in form.items()
    }


def missing(param: str) -> Refusal:
    return Refusal(f"Missing required param: {param}.", code="parameter_missing", param=param)


def check_modelled(value: Any, modelled: Collection[str], path: str = "") -> None:
    """Refuse a valid parameter that would otherwise be ignored. `modelled` holds dotted paths."""
    if path in modelled:
        return
    if isinstance(value, dict):
        for name, inner in value.items():
            check_modelled(inner, modelled, f"{path}.{name}".lstrip("."))
    elif isinstance(value, list):
        for inner in value:
            check_modelled(inner, modelled, path)
    elif value != "" or _CLEARED_WITH.get(path) not in modelled:
        raise not_modelled(f"the parameter `{path}` here")


def _unknown(param: str, shape: type) -> Refusal:
    if param == "payment_method_types" and "allowed_payment_method_types" in fields(shape):
        message = "`payment_method_types` is no longer supported. Use `allowed_payment_method_types`."
        return Refusal(message, code="payment_method_types_no_longer_supported", param=param)
    return Refusal(f"Received unknown parameter: {param}", code="parameter_unknown", param=param)


def _coerce(value: Any, arms: tuple[Any, ...], path: str) -> Any:
    return _nested(value, arms, path) if isinstance(value, dict) else _scalar(value, arms, path)


def _nested(value: dict[str, Any], arms: tuple[Any, ...], path: str) -> Any:
    for arm in arms:
        if isinstance(arm, ListOf) and all(index.isdecimal() for index in value):
            return [_coerce(value[index], arm.arms, _join(path, index)) for index in sorted(value, key=int)]
        if arm is dict:
            return _metadata(value, path)
        if hasattr(arm, "__required_keys__"):
            return parse(value, arm, path)
    raise Refusal(f"Invalid value for {path}: it cannot be an object or an array.", param=path)


def _scalar(value: str, arms: tuple[Any, ...], path: str) -> Any:
    literals = [literal for arm in arms if get_origin(arm) is Literal for literal in get_args(arm)]
    if value in literals:
        return value
    if value == "":
        message = f"You passed an empty string for '{path}', which cannot be unset."
        raise Refusal(message, code="parameter_invalid_empty", param=path)
    if bool in arms and value in ("true", "false"):
        return value == "true"
    if int in arms and re.fullmatch(r"-?\d+", value):
        return int(value)
    if (float in arms or Decimal in arms) and re.fullmatch(r"-?\d+(\.\d+)?", value):
        return float(value)
    # The `str` arm of an enum is there for values that Stripe adds later, so it admits nothing today.
    if str in arms and not any(literals):
        return value
    expected = f" It must be one of {', '.join(filter(None, literals[:20]))}." if any(literals) else ""
    raise Refusal(f"Invalid value for {path}: {value}.{expected}", param=path)


def _metadata(value: dict[str, Any], path: str) -> dict[str, Any]:
    fits = all(len(key) <= 40 and isinstance(text, str) and len(text) <= 500 for key, text in value.items())
    if not fits or len(value) > 50:
        raise Refusal("Metadata takes 50 keys of up to 40 characters, with strings of up to 500.", param=path)
    return value


def _join(path: str, name: str) -> str:
    return f"{path}[{name}]" if path else name
