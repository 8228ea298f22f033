"""Why a payment failed, in the few classes that change what we do and say."""

from enum import StrEnum, auto


class DeclineClass(StrEnum):
    FUNDS = auto()
    UNEXPLAINED = auto()
    EXPIRED = auto()
    HARD = auto()
    AUTHENTICATION = auto()
    NO_CARD = auto()
    NO_NEWS = auto()
    """The renewal was never tried."""

    @property
    def worth_retrying(self) -> bool:
        return self in (DeclineClass.FUNDS, DeclineClass.UNEXPLAINED)

    @property
    def needs_another_card(self) -> bool:
        return self in (DeclineClass.EXPIRED, DeclineClass.HARD, DeclineClass.NO_CARD)


_CODES = {
    DeclineClass.FUNDS: """
        insufficient_funds partner_insufficient_funds card_velocity_exceeded withdrawal_count_limit_exceeded
    """,
    DeclineClass.EXPIRED: "expired_card expired_payment_method",
    DeclineClass.AUTHENTICATION: """
        authentication_required authentication_not_handled authentication_failure payment_intent_authentication_failure
    """,
    DeclineClass.HARD: """
        incorrect_number invalid_number invalid_account lost_card stolen_card pickup_card restricted_card
        payment_method_restricted revocation_of_authorization revocation_of_all_authorizations stop_payment_order
        highest_risk_level fraudulent merchant_blacklist security_violation transaction_not_allowed
        card_not_supported currency_not_supported do_not_try_again previously_declined_do_not_retry
    """,
}
_CLASS_OF = {code: kind for kind, codes in _CODES.items() for code in codes.split()}


def classify(*codes: str | None) -> DeclineClass:
    """The class of a decline, from all the codes that came with it. One that forbids a retry wins."""
    known = [_CLASS_OF[code] for code in codes if code in _CLASS_OF]
    return min(known, key=lambda kind: kind.worth_retrying, default=DeclineClass.UNEXPLAINED)
