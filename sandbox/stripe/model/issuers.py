"""What the issuer of each card, and the bank of each account, answers."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from sandbox.stripe.model.resources import Json, PaymentMethod

AUTHENTICATE = "authentication_required"
PROCESSING = "processing"

SAVES_THEN_FAILS = "4000000000000341"
AUTHENTICATES_UNLESS_SET_UP = "4000002500003155"
TEST_CARDS = {
    SAVES_THEN_FAILS: "generic_decline",
    AUTHENTICATES_UNLESS_SET_UP: AUTHENTICATE,
    "4000002760003184": AUTHENTICATE,
    "4000000000000002": "generic_decline",
    "4000000000009995": "insufficient_funds",
    "4000000000009987": "lost_card",
    "4000000000009979": "stolen_card",
    "4000000000000069": "expired_card",
    "4000000000000127": "incorrect_cvc",
    "4000000000000119": "processing_error",
    "4000000000006975": "card_velocity_exceeded",
    "4100000000000019": "highest_risk_level",
}
TEST_ACCOUNTS = {"AT861904300235473202": "generic_decline"}

HARD_DECLINES = frozenset(
    {
        AUTHENTICATE,
        "highest_risk_level",
        "incorrect_number",
        "lost_card",
        "pickup_card",
        "revocation_of_all_authorizations",
        "revocation_of_authorization",
        "stolen_card",
        "transaction_not_allowed",
    }
)
# Stripe stops these before they reach the issuer, and shows a vaguer decline code than the reason.
_BLOCKED = {"highest_risk_level": "fraudulent", "previously_declined_do_not_retry": "generic_decline"}
_CARD_DATA = ("expired_card", "incorrect_cvc", "incorrect_number")
_MESSAGES = {
    AUTHENTICATE: "Your card was declined. This transaction requires authentication.",
    "expired_card": "Your card has expired.",
    "incorrect_cvc": "Your card's security code is incorrect.",
    "incorrect_number": "Your card number is incorrect.",
    "insufficient_funds": "Your card has insufficient funds.",
    "processing_error": "An error occurred while processing your card. Try again in a little bit.",
}
_DEBIT_MESSAGES = {
    "account_closed": "The customer's bank account has been closed.",
    "bank_account_declined": "The customer's bank account cannot be charged.",
    "bank_account_restricted": "The customer's bank account cannot be used with this payment method.",
    "bank_account_unusable": "The customer's bank account cannot be used.",
    "debit_not_authorized": "The customer has told their bank that this payment was not authorized.",
    "insufficient_funds": "The customer's account has insufficient funds to cover this payment.",
    "no_account": "The customer's bank account could not be located.",
    "refer_to_customer": "The customer has stopped the payment with their bank.",
}


@dataclass(frozen=True)
class Decline:
    reason: str

    @property
    def blocked(self) -> bool:
        return self.reason in _BLOCKED

    @property
    def advice_code(self) -> str | None:
        if self.reason == AUTHENTICATE:
            return None
        if self.reason in _CARD_DATA:
            return "confirm_card_data"
        return "do_not_try_again" if self.blocked or self.reason in HARD_DECLINES else "try_again_later"

    def error(self) -> Json:
        has_own_code = self.reason in (*_CARD_DATA, AUTHENTICATE, "processing_error")
        return {
            "type": "card_error",
            "code": self.reason if has_own_code else "card_declined",
            "decline_code": _BLOCKED.get(self.reason, self.reason),
            "message": _MESSAGES.get(self.reason, "Your card was declined."),
        } | ({"advice_code": self.advice_code} if self.advice_code else {})


class DebitFailure(Decline):
    """Decline codes and advice come from card networks, so a debit's error has only a `code`."""

    @property
    def advice_code(self) -> None:
        return None

    def error(self) -> Json:
        code = self.reason if self.reason in _DEBIT_MESSAGES else "payment_intent_payment_attempt_failed"
        return {"type": "card_error", "code": code, "message": _DEBIT_MESSAGES.get(code, "The payment failed.")}


class Issuers:
    """An answer is None for an approval, AUTHENTICATE, PROCESSING or the reason for a decline."""

    def __init__(self, now: Callable[[], int]) -> None:
        self._now = now
        self.behaviours: dict[str, str | None] = {}

    def answer_charge(self, card: PaymentMethod, *, off_session: bool) -> str | None:
        if card.is_debit:
            return PROCESSING
        if card.number in self.behaviours:
            return self.behaviours[card.number]
        if self._has_expired(card):
            return "expired_card"
        if card.number == AUTHENTICATES_UNLESS_SET_UP and off_session and card.authenticated:
            return None
        return TEST_CARDS.get(card.number)

    def answer_setup(self, card: PaymentMethod) -> str | None:
        if card.number == SAVES_THEN_FAILS:
            return None
        answer = self.answer_charge(card, off_session=False)
        return None if answer == PROCESSING else answer

    def answer_clearing(self, account: PaymentMethod) -> str | None:
        return self.behaviours.get(account.number, TEST_ACCOUNTS.get(account.number))

    def _has_expired(self, card: PaymentMethod) -> bool:
        today = datetime.fromtimestamp(self._now(), UTC)
        return (card["card"]["exp_year"], card["card"]["exp_month"]) < (today.year, today.month)
