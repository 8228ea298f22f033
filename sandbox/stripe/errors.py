"""The ways in which Stripe says no."""

from typing import Any


class Refusal(Exception):
    """An error reply. `details` are the other fields of Stripe's error object."""

    def __init__(self, message: str, *, status: int = 400, **details: Any) -> None:
        super().__init__(message)
        self.status = status
        self.error: dict[str, Any] = {"type": "invalid_request_error", "message": message, **details}


def no_such(kind: str, identifier: str, param: str | None = None) -> Refusal:
    """An id in the path is a 404, and one in a parameter a 400."""
    message = f"No such {kind}: '{identifier}'"
    return Refusal(message, status=400 if param else 404, code="resource_missing", param=param or "id")


def not_modelled(what: str) -> Refusal:
    return Refusal(f"The stand-in does not model {what}.")
