"""What Stripe's errors mean."""

from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp
import stripe

from billing.ports import AccountLost, KeyRejected, TryLater

# A body that is cut short or stalls raises aiohttp's own errors, which the SDK does not wrap.
FAILURES = (stripe.StripeError, aiohttp.ClientError, TimeoutError)


@contextmanager
def answered() -> Iterator[None]:
    """For calls where any failure means the same thing: we do not know yet."""
    try:
        yield
    except FAILURES as error:
        if is_disconnection(error):
            raise AccountLost(describe(error)) from None
        rejected = isinstance(error, stripe.AuthenticationError | stripe.PermissionError)
        raise (KeyRejected if rejected else TryLater)(describe(error)) from None


def code_of(error: Exception) -> str | None:
    """The SDK copies the code to only some of its exceptions."""
    return getattr(error.error, "code", None) if isinstance(error, stripe.StripeError) else None


def is_disconnection(error: Exception) -> bool:
    return code_of(error) == "account_invalid"


def is_missing(error: Exception) -> bool:
    return code_of(error) == "resource_missing"


def describe(error: Exception) -> str:
    match error:
        case _ if is_disconnection(error):
            return "The Stripe account is no longer connected"
        case stripe.AuthenticationError():
            return "Stripe rejected the secret key"  # Its own message quotes part of the key.
        case stripe.PermissionError():
            return "The Stripe key lacks a permission that Doorkeep needs"
        case stripe.StripeError(http_status=int(status)):
            return f"Stripe answered {status}: {error.user_message}"
        case _:
            return "Stripe did not answer"
