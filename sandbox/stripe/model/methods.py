"""What cards and bank accounts have in common, and where each type may be used."""

import hashlib

from sandbox.stripe.errors import Refusal, not_modelled
from sandbox.stripe.model.resources import Json, PaymentIntent, PaymentMethod, SetupIntent
from sandbox.stripe.model.store import Store

DEBIT_CURRENCIES = {"bacs_debit": "gbp", "sepa_debit": "eur", "us_bank_account": "usd"}


def normalise(number: str) -> str:
    number = number.replace(" ", "")
    return number if ":" in number else number.upper()


def identity(store: Store, number: str) -> Json:
    fingerprint = hashlib.sha256(f"{store.account_id}{number}".encode()).hexdigest()[:16]
    return {"fingerprint": fingerprint, "last4": number[-4:]}


def add(store: Store, method_type: str, number: str, details: Json) -> PaymentMethod:
    method = store.add(
        PaymentMethod,
        type=method_type,
        allow_redisplay="unspecified",
        billing_details=dict.fromkeys(("address", "email", "name", "phone", "tax_id")),
        customer=None,
        metadata={},
        **{method_type: details},
    )
    method.number = number
    return method


def types_in(payment_settings: Json) -> list[str]:
    """Where none are named, the account's own settings apply, and they have only cards turned on."""
    return list(payment_settings.get("payment_method_types") or ["card"])


def check_types(types: list[str], param: str, currency: str | None = None) -> None:
    if not types or set(types) - {"card", *DEBIT_CURRENCIES}:
        raise not_modelled("payment methods other than cards and SEPA, ACH and Bacs debits")
    for method_type in types:
        if currency and DEBIT_CURRENCIES.get(method_type, currency) != currency:
            message = f"The payment method type `{method_type}` does not support the currency {currency}."
            raise Refusal(message, param=param)


def activated(store: Store, types: list[str]) -> list[str]:
    return [each for each in types if store.takes_debits or each not in DEBIT_CURRENCIES]


def check_settings(store: Store, settings: Json, currency: str) -> None:
    """The `payment_settings` of a subscription or an invoice, which refuse a type where an intent would drop it."""
    types, param = types_in(settings), "payment_settings[payment_method_types]"
    check_types(types, param, currency)
    check_options(settings.get("payment_method_options"))
    if inactive := [each for each in types if each not in activated(store, types)]:
        raise Refusal(f'The payment method type "{inactive[0]}" is invalid: it is not activated.', param=param)


def check_options(options: Json | None) -> None:
    if (options or {}).get("us_bank_account", {}).get("verification_method") == "microdeposits":
        raise not_modelled("verification by microdeposits")


def allows(intent: PaymentIntent | SetupIntent, method: PaymentMethod) -> bool:
    return method["type"] in intent["payment_method_types"]


def require_allowed(intent: PaymentIntent | SetupIntent, method: PaymentMethod) -> None:
    if not allows(intent, method):
        message = f"The PaymentMethod provided ({method['type']}) is not allowed for this {type(intent).__name__}."
        code = {"code": "payment_intent_incompatible_payment_method"} if isinstance(intent, PaymentIntent) else {}
        raise Refusal(message, status=400, param="payment_method", **code)
