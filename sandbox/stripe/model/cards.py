"""Card payment methods."""

from datetime import UTC, datetime

from sandbox.stripe.errors import Refusal
from sandbox.stripe.model import methods
from sandbox.stripe.model.issuers import Decline
from sandbox.stripe.model.resources import Json, PaymentMethod, snapshot
from sandbox.stripe.model.store import Store

TOKENS = {
    "pm_card_visa": "4242424242424242",
    "pm_card_mastercard": "5555555555554444",
    "pm_card_chargeCustomerFail": "4000000000000341",
    "pm_card_visa_chargeDeclined": "4000000000000002",
    "pm_card_visa_chargeDeclinedInsufficientFunds": "4000000000009995",
    "pm_card_visa_chargeDeclinedLostCard": "4000000000009987",
    "pm_card_visa_chargeDeclinedStolenCard": "4000000000009979",
    "pm_card_visa_chargeDeclinedVelocityLimitExceeded": "4000000000006975",
    "pm_card_chargeDeclinedExpiredCard": "4000000000000069",
    "pm_card_chargeDeclinedIncorrectCvc": "4000000000000127",
    "pm_card_chargeDeclinedProcessingError": "4000000000000119",
    "pm_card_radarBlock": "4100000000000019",
    "pm_card_authenticationRequired": "4000002760003184",
    "pm_card_authenticationRequiredOnSetup": "4000002500003155",
}
_BRANDS = {"2": "mastercard", "3": "amex", "4": "visa", "5": "mastercard", "6": "discover"}


def create(store: Store, number: str, expiry: tuple[int, int] | None = None) -> PaymentMethod:
    """`expiry` is (month, year)."""
    number = methods.normalise(number)
    expiry = expiry or (12, datetime.fromtimestamp(store.now, UTC).year + 4)
    return methods.add(store, "card", number, details(store, number, expiry))


def details(store: Store, number: str, expiry: tuple[int, int]) -> Json:
    if not _is_valid(number):
        raise Refusal(status=402, **Decline("incorrect_number").error())
    brand = _BRANDS.get(number[0], "unknown")
    return methods.identity(store, number) | {
        "brand": brand,
        "display_brand": brand,
        "country": "US",
        "exp_month": expiry[0],
        "exp_year": expiry[1],
        "funding": "credit",
        "wallet": None,
    }


def attach(store: Store, card: PaymentMethod, customer_id: str) -> None:
    if card["customer"] is None and not card.detached:
        card["customer"] = customer_id
        store.emit("payment_method.attached", card)


def saved(store: Store, card_id: str, customer_id: str, param: str) -> PaymentMethod:
    card = store.get(PaymentMethod, card_id, param)
    if card["customer"] != customer_id:
        raise Refusal(
            f"The customer does not have a payment method with the ID {card_id}. "
            "The payment method must be attached to the customer.",
            param=param,
        )
    return card


def decline_error(card: PaymentMethod, decline: Decline) -> Json:
    return decline.error() | {"payment_method": snapshot(card)}


def authentication_error(card: PaymentMethod, intent_kind: str) -> Json:
    return {
        "type": "invalid_request_error",
        "code": f"{intent_kind}_authentication_failure",
        "message": "We are unable to authenticate your payment method. "
        "Please choose a different payment method and try again.",
        "payment_method": snapshot(card),
    }


def challenge() -> Json:
    return {"type": "use_stripe_sdk", "use_stripe_sdk": {"type": "stripe_3ds2_fingerprint"}}


def _is_valid(number: str) -> bool:
    if not (number.isascii() and number.isdigit() and 13 <= len(number) <= 19):
        return False
    digits = [int(digit) for digit in reversed(number)]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
