"""Stripe's events: which we ask for, and how one is verified and reduced to its ids."""

import json
from collections.abc import Iterable
from typing import Any

import stripe

from billing.ports import Event

EVENT_TYPES = (
    "customer.subscription.created",
    "customer.subscription.deleted",
    "customer.subscription.paused",
    "customer.subscription.resumed",
    "customer.subscription.updated",
    "customer.updated",
    "invoice.marked_uncollectible",
    "invoice.paid",
    "invoice.payment_action_required",
    "invoice.payment_failed",
    "invoice.voided",
    "payment_method.automatically_updated",
    "setup_intent.succeeded",
)
TOLERANCE_SECONDS = 300
_LONGEST_ID = 100


class BadEvent(ValueError):
    pass


def verified_event(body: bytes, signature: str, secrets: Iterable[str]) -> Event:
    try:
        text = body.decode()
        if not any(_signed_with(secret, text, signature) for secret in secrets):
            raise BadEvent("The Stripe-Signature header is missing, wrong or more than five minutes old.")
        return event_from(json.loads(text))
    except (UnicodeDecodeError, json.JSONDecodeError, RecursionError):
        raise BadEvent("The body is not JSON.") from None


def event_from(payload: Any) -> Event:
    """These two ids have stood in the same place in every API version."""
    match payload:
        case {"object": "event", "id": str(event_id), "type": str(), "data": {"object": dict(subject)}} if _is_id(
            event_id
        ):
            customer = subject.get("id" if subject.get("object") == "customer" else "customer")
            wanted = payload["type"] in EVENT_TYPES and _is_id(customer)
            return Event(event_id, customer if wanted else None)
    raise BadEvent("The body is not a Stripe snapshot event.")


def _is_id(value: object) -> bool:
    return isinstance(value, str) and 0 < len(value) <= _LONGEST_ID and value.isascii() and value.isprintable()


def _signed_with(secret: str, text: str, signature: str) -> bool:
    try:
        return bool(stripe.WebhookSignature.verify_header(text, signature, secret, TOLERANCE_SECONDS))
    except (stripe.SignatureVerificationError, TypeError):  # TypeError: the signature is not ASCII.
        return False
