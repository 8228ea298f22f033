"""Stripe's events: which we ask for, and how one is verified and reduced to its ids."""

import json
from collections.abc import Iterable
from functools import partial
from typing import Any

import stripe

from billing.ports import Event

_HEADS_UP = "invoice.created", "invoice.upcoming"
_PAYMENTS = "invoice.paid", "payment_intent.processing", "setup_intent.succeeded"
_AFTERMATH = (
    "charge.dispute.created",
    "charge.dispute.updated",
    "charge.dispute.closed",
    "charge.refunded",
    "refund.failed",
)
EVENT_TYPES = (
    *_HEADS_UP,
    *_PAYMENTS,
    *_AFTERMATH,
    "customer.subscription.created",
    "customer.subscription.deleted",
    "customer.subscription.paused",
    "customer.subscription.updated",
    "customer.updated",
    "invoice.finalization_failed",
    "invoice.marked_uncollectible",
    "invoice.payment_action_required",
    "invoice.payment_failed",
    "invoice.voided",
    "payment_method.automatically_updated",
    "setup_intent.setup_failed",
)
_ACCOUNT_NEWS = "account.updated", "account.application.authorized", "account.application.deauthorized"
CONNECT_EVENT_TYPES = (*EVENT_TYPES, *_ACCOUNT_NEWS)
CAUGHT_UP_ON = tuple(kind for kind in EVENT_TYPES if kind not in ("invoice.upcoming", "setup_intent.setup_failed"))
"""Stripe's list of events takes at most twenty types, and those two matter only as they happen."""
TOLERANCE_SECONDS = 300
_DRAFTED = {"latest_invoice"}
_ROLLED = {*_DRAFTED, "items", "current_period_start", "current_period_end"}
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
    """These ids have stood in the same place in every API version."""
    match payload:
        case {"object": "event", "id": str(key), "type": str(kind), "data": {"object": dict(subject)}} if _is_id(key):
            event = partial(Event, key, account=_account_of(payload), live=payload.get("livemode") is True)
            if kind in _ACCOUNT_NEWS:
                return event(about_account="account" in payload)
            charge = subject.get("id" if subject.get("object") == "charge" else "charge")
            if kind in _AFTERMATH and _is_id(charge):
                return event(charge_id=charge)
            customer = subject.get("id" if subject.get("object") == "customer" else "customer")
            wanted = kind in EVENT_TYPES and _is_id(customer)
            heads_up = kind in _HEADS_UP or _only_rolls_the_period(kind, payload["data"])
            clock = subject.get("test_clock") if _is_id(subject.get("test_clock")) else None
            return event(
                customer if wanted else None,
                heads_up=heads_up,
                payment=kind in _PAYMENTS,
                price_ids=_price_ids(subject),
                kind=kind,
                test_clock_id=clock,
            )
    raise BadEvent("The body is not a Stripe snapshot event.")


def _account_of(payload: dict[str, Any]) -> str:
    """Only an event with none is the key's own account's."""
    if (account := payload.get("account")) is not None and not _is_id(account):
        raise BadEvent("The event's account is not an id.")
    return account or ""


def _only_rolls_the_period(kind: str, data: dict[str, Any]) -> bool:
    """As a renewal's draft is made. How its payment went is another event's news, or is found by a look."""
    changed = data.get("previous_attributes")
    return kind == "customer.subscription.updated" and isinstance(changed, dict) and _DRAFTED < set(changed) <= _ROLLED


def _price_ids(subject: dict[str, Any]) -> tuple[str, ...]:
    match subject:
        case {"object": "subscription", "items": {"data": list(items)}}:
            return tuple(filter(None, map(_price_id, items)))
    return ()


def _price_id(item: object) -> str | None:
    match item:
        case {"price": {"id": str(price_id)}}:
            return price_id
    return None


def _is_id(value: object) -> bool:
    return isinstance(value, str) and 0 < len(value) <= _LONGEST_ID and value.isascii() and value.isprintable()


def _signed_with(secret: str, text: str, signature: str) -> bool:
    try:
        return bool(stripe.WebhookSignature.verify_header(text, signature, secret, TOLERANCE_SECONDS))
    except (stripe.SignatureVerificationError, TypeError):  # TypeError: the signature is not ASCII.
        return False
