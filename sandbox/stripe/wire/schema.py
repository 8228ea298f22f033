"""The SDK's annotations, read as a schema."""

import builtins
import sys
from dataclasses import dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, ForwardRef, NotRequired, Union, get_args, get_origin

import stripe
from stripe._stripe_object import UntypedStripeObject

# Typed as optional, but left out of a reply rather than sent as null.
_ABSENT = frozenset(
    {
        *("cash_balance", "confirmation_secret", "currency_options", "deleted", "invoice_credit_balance", "payments"),
        *("refunds", "secret", "sources", "subscriptions", "tax", "tax_ids", "tiers"),
    }
)
_SPARSE_KINDS = ("event", "payment_method", "v2.core.account_link")
_IRREGULAR = {
    "fee_refund": stripe.ApplicationFeeRefund,
    "invoiceitem": stripe.InvoiceItem,
    "test_helpers.test_clock": stripe.test_helpers.TestClock,
    "v2.core.account": stripe.v2.core.Account,
    "v2.core.account_link": stripe.v2.core.AccountLink,
}


@dataclass(frozen=True)
class ListOf:
    arms: tuple[Any, ...]


@dataclass(frozen=True)
class PageOf:
    """Stripe's list object."""

    arms: tuple[Any, ...]


@dataclass(frozen=True)
class Field:
    arms: tuple[Any, ...]
    """The members of the field's union, flattened."""
    required: bool


def resource_type(kind: str) -> type:
    found: type = _IRREGULAR.get(kind) or getattr(stripe, kind.title().replace("_", ""))
    return found


@cache
def fields(owner: type) -> dict[str, Field]:
    """The fields of a resource class or a parameter TypedDict."""
    inherited = stripe.RequestOptions.__annotations__ if stripe.RequestOptions in _bases(owner) else {}
    required = getattr(owner, "__required_keys__", ())
    return {
        name: Field(_arms(annotation, owner.__module__), required=name in required)
        for name, annotation in owner.__annotations__.items()
        if name != "OBJECT_NAME" and name not in inherited
    }


@cache
def null_fields(kind: str) -> dict[str, Any]:
    if kind in _SPARSE_KINDS:
        return {}
    nullable = (name for name, field in fields(resource_type(kind)).items() if NoneType in field.arms)
    return dict.fromkeys(name for name in nullable if name not in _ABSENT)


def _bases(owner: type) -> tuple[type, ...]:
    return getattr(owner, "__orig_bases__", ())


def _arms(annotation: Any, module: str) -> tuple[Any, ...]:
    if isinstance(annotation, ForwardRef):
        annotation = annotation.__forward_arg__
    if isinstance(annotation, str):
        return _arms(eval(annotation, {}, _Names(vars(sys.modules[module]))), module)
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType, NotRequired):
        return tuple(arm for argument in arguments for arm in _arms(argument, module))
    if origin is list:
        return (ListOf(_arms(arguments[0], module)),)
    if origin is stripe.ListObject:
        return (PageOf(_arms(arguments[0], module)),)
    return (dict,) if origin in (dict, UntypedStripeObject) else (annotation,)


class _Names(dict[str, Any]):
    """Supplies the names that the SDK imports only for type checkers."""

    def __missing__(self, name: str) -> Any:
        return getattr(builtins, name, None) or getattr(stripe, name, stripe.StripeObject)
