"""Cards and bank accounts."""

from datetime import UTC, datetime
from typing import Any

import stripe

from billing.rules.ledger import Card
from billing.rules.money import DEBIT_SCHEMES
from billing.stripe.objects import dig, is_a

_DEBIT_TYPES = {"SEPA": "sepa_debit", "ACH": "us_bank_account", "Bacs": "bacs_debit"}
_SCHEME_OF = {kind: scheme for scheme, kind in _DEBIT_TYPES.items()}


def method_types(debit_currency: str | None) -> list[Any]:
    return ["card", _DEBIT_TYPES[DEBIT_SCHEMES[debit_currency]]] if debit_currency else ["card"]


def method_options(debit_currency: str | None) -> Any:
    """The other way to verify a US account takes days, and a page that we do not have."""
    takes_ach = "us_bank_account" in method_types(debit_currency)
    return {"payment_method_options": {"us_bank_account": {"verification_method": "instant"}}} if takes_ach else {}


def refuses_debits(error: stripe.InvalidRequestError, debit_currency: str | None) -> bool:
    """Stripe has no code for a type that the account has not activated, but its message names the type."""
    said = f"{error.param} {error.user_message}"
    return any(is_debit(kind) and kind in said for kind in method_types(debit_currency))


def is_debit(method_type: object) -> bool:
    return method_type in _SCHEME_OF


def card_of(method: object) -> Card | None:
    return _card(method.id, method) if is_a(method, stripe.PaymentMethod) else None


def card_charged(charge: stripe.Charge) -> Card:
    """As it was then, which matters if the network has reissued it since."""
    return _card(charge.payment_method or "", charge.payment_method_details)


def by_debit(charge: object) -> bool:
    return is_debit(dig(charge, "payment_method_details", "type"))


def _card(method_id: str, described: Any) -> Card:
    """A PaymentMethod and a charge's `payment_method_details` describe one in the same shape."""
    details = dig(described, described.type)
    month, year = dig(details, "exp_month"), dig(details, "exp_year")
    return Card(
        id=method_id,
        brand=dig(details, "brand") or _SCHEME_OF.get(described.type, described.type),
        last4=dig(details, "last4") or "",
        fingerprint=dig(details, "fingerprint") or method_id,
        expires_at=datetime(year + month // 12, month % 12 + 1, 1, tzinfo=UTC) if month and year else None,
        debit=is_debit(described.type),
    )
