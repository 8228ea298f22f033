"""Why a payment failed, in the few classes that change what we do and say."""

from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum, auto
from functools import cached_property
from typing import assert_never


@dataclass(frozen=True)
class Treatment:
    """What a class of decline changes."""

    retry_days: tuple[float, ...] = ()
    """When weave tries the card again, counted from its first failure. With none, no policy of ours ever does."""
    on_paydays: bool = False
    breather: timedelta = timedelta(hours=24)
    """How long after anyone's attempt another is worth making."""
    is_final: bool = False
    needs_another_card: bool = False
    takes_time: bool = False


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

    @cached_property
    def treatment(self) -> Treatment:
        match self:
            case DeclineClass.FUNDS:
                return Treatment(retry_days=(2, 5, 9, 14, 19, 25), on_paydays=True)
            case DeclineClass.PASSING:
                return Treatment(retry_days=(0.25, 1, 3, 7, 16), breather=timedelta(hours=4))
            case DeclineClass.UNEXPLAINED | DeclineClass.UNTRIED:
                return Treatment(retry_days=(3, 8, 16, 24))
            case DeclineClass.EXPIRED | DeclineClass.HARD:
                return Treatment(is_final=True, needs_another_card=True)
            case DeclineClass.NO_CARD | DeclineClass.REVERSED:
                return Treatment(needs_another_card=True)
            case DeclineClass.AUTHENTICATION | DeclineClass.DEBIT:
                return Treatment(takes_time=True)
            case DeclineClass.NO_NEWS | DeclineClass.OUTSIDE | DeclineClass.BALANCE:
                return Treatment()
            case _:
                assert_never(self)

    @property
    def worth_retrying(self) -> bool:
        return bool(self.treatment.retry_days)

    @property
    def is_final(self) -> bool:
        """Nobody should present this card again."""
        return self.treatment.is_final

    @property
    def needs_another_card(self) -> bool:
        return self.treatment.needs_another_card

    @property
    def takes_time(self) -> bool:
        """The money is probably there, and getting it is slow, so access lasts as long as collection."""
        return self.treatment.takes_time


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
