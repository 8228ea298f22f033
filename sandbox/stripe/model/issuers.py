"""What the issuer of each card answers."""

from dataclasses import dataclass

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


class Issuers:
    """An answer is None for an approval, AUTHENTICATE, PROCESSING or the reason for a decline."""

    def __init__(self) -> None:
        self.behaviours: dict[str, str | None] = {}

    def answer_charge(self, card: PaymentMethod, *, off_session: bool) -> str | None:
        if card.number in self.behaviours:
            return self.behaviours[card.number]
        if card.number == AUTHENTICATES_UNLESS_SET_UP and off_session and card.authenticated:
            return None
        return TEST_CARDS.get(card.number)

    def answer_setup(self, card: PaymentMethod) -> str | None:
        if card.number == SAVES_THEN_FAILS:
            return None
        answer = self.answer_charge(card, off_session=False)
        return None if answer == PROCESSING else answer
