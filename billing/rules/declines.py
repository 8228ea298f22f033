"""Why a payment failed, in the few classes that change what we do and say."""

from enum import StrEnum, auto


class DeclineClass(StrEnum):
    """In order of precedence, for a decline that comes with several codes."""

    AUTHENTICATION = auto()
    EXPIRED = auto()
    HARD = auto()
    FUNDS = auto()
    PASSING = auto()
    UNEXPLAINED = auto()
    """The safe class for a code that we do not know: a few retries, far apart."""
    DEBIT = auto()
    """A bank debit failed. Each failure costs a fee, so we never try one again."""
    REVERSED = auto()
    NO_CARD = auto()
    NO_NEWS = auto()
    """The renewal was never tried."""
    UNTRIED = auto()
    """The card that failed has been replaced."""
    OUTSIDE = auto()
    """They pay the creator directly, and no payment has been recorded."""
    BALANCE = auto()
    """A subscription that is paid from a balance did not renew. Nobody can try it again but its collector."""

    @property
    def worth_retrying(self) -> bool:
        return self in _WORTH_RETRYING

    @property
    def is_final(self) -> bool:
        """Nobody should present this card again."""
        return self in (DeclineClass.EXPIRED, DeclineClass.HARD)

    @property
    def needs_another_card(self) -> bool:
        return self.is_final or self in (DeclineClass.NO_CARD, DeclineClass.REVERSED)

    @property
    def takes_time(self) -> bool:
        """The money is probably there, and getting it is slow, so access lasts as long as collection."""
        return self in (DeclineClass.AUTHENTICATION, DeclineClass.DEBIT)


_WORTH_RETRYING = {DeclineClass.FUNDS, DeclineClass.PASSING, DeclineClass.UNEXPLAINED, DeclineClass.UNTRIED}

# Error codes, decline codes and advice codes alike. Mastercard's advice comes as two digits.
_CODES = {
    DeclineClass.AUTHENTICATION: """
        authentication_required authentication_not_handled authentication_failure payment_intent_authentication_failure
    """,
    DeclineClass.EXPIRED: "expired_card expired_payment_method",
    DeclineClass.HARD: """
        incorrect_number invalid_number invalid_account new_account_information_available lost_card stolen_card
        pickup_card restricted_card payment_method_restricted revocation_of_authorization
        revocation_of_all_authorizations stop_payment_order highest_risk_level fraudulent merchant_blacklist
        security_violation transaction_not_allowed card_not_supported currency_not_supported
        previously_declined_do_not_retry advice:do_not_try_again advice:confirm_card_data advice:03 advice:21
    """,
    DeclineClass.FUNDS: """
        insufficient_funds partner_insufficient_funds card_velocity_exceeded withdrawal_count_limit_exceeded
    """,
    DeclineClass.PASSING: "try_again_later processing_error issuer_not_available reenter_transaction approve_with_id",
}
_CLASS_OF = {code: kind for kind, codes in _CODES.items() for code in codes.split()}


def classify(*codes: str | None) -> DeclineClass:
    """The class of a card's decline, from all the codes that came with it. An advice code starts with "advice:"."""
    found = {_CLASS_OF.get(code or "") for code in codes}
    return next((kind for kind in DeclineClass if kind in found), DeclineClass.UNEXPLAINED)
