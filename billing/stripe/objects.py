"""Getting at the fields of Stripe's objects."""

from datetime import UTC, datetime
from typing import Any, TypeGuard, TypeVar

import stripe

Kind = TypeVar("Kind", stripe.PaymentIntent, stripe.PaymentMethod)


def dig(found: object, *path: str) -> Any:
    """Stripe's objects raise on an absent field, even one that is typed as optional."""
    for name in path:
        found = getattr(found, name, None)
    return found


def id_of(reference: object) -> str | None:
    found = getattr(reference, "id", reference)
    return found if isinstance(found, str) else None


def is_a(found: object, kind: type[Kind]) -> TypeGuard[Kind]:
    """As opposed to its id, or nothing."""
    return bool(dig(found, "object") == kind.OBJECT_NAME)


def time_of(unix: int) -> datetime:
    return datetime.fromtimestamp(unix, UTC)


def parent_of(invoice: stripe.Invoice) -> str | None:
    return id_of(dig(invoice, "parent", "subscription_details", "subscription"))
