"""Getting at the fields of Stripe's objects."""

from datetime import UTC, datetime
from typing import Any


def dig(found: object, *path: str) -> Any:
    """Stripe's objects raise on an absent field, even one that is typed as optional."""
    for name in path:
        found = getattr(found, name, None)
    return found


def id_of(reference: object) -> str | None:
    found = getattr(reference, "id", reference)
    return found if isinstance(found, str) else None


def time_of(unix: int) -> datetime:
    return datetime.fromtimestamp(unix, UTC)
