"""What banks answer, how often, and what lies behind each answer."""

from dataclasses import dataclass
from enum import Enum, auto


class Trouble(Enum):
    FUNDS = auto()
    FAULT = auto()
    VAGUE = auto()
    BLOCKED = auto()
    REPLACED = auto()
    AUTHENTICATION = auto()


# Stripe's nine hard codes, and its own block, which no bank ever sees.
_SKIPPED_BY_STRIPE = {
    "authentication_required",
    "highest_risk_level",
    "incorrect_number",
    "lost_card",
    "pickup_card",
    "previously_declined_do_not_retry",
    "revocation_of_all_authorizations",
    "revocation_of_authorization",
    "stolen_card",
    "transaction_not_allowed",
}


@dataclass(frozen=True)
class Refusal:
    code: str
    trouble: Trouble
    advice: str | None = None

    @property
    def final(self) -> bool:
        """No charge made without the member will ever succeed on the card as it is."""
        return self.trouble in (Trouble.BLOCKED, Trouble.REPLACED, Trouble.AUTHENTICATION)

    @property
    def skipped_by_stripe(self) -> bool:
        return self.code in _SKIPPED_BY_STRIPE


# Percentages from Churnkey's count of about 5 million failures in 2024.
MIX = {
    Refusal("insufficient_funds", Trouble.FUNDS): 40.56,
    Refusal("transaction_not_allowed", Trouble.BLOCKED): 8.83,
    Refusal("highest_risk_level", Trouble.BLOCKED): 7.99,
    Refusal("do_not_honor", Trouble.VAGUE): 7.56,
    Refusal("previously_declined_do_not_retry", Trouble.BLOCKED, "do_not_try_again"): 6.44,
    Refusal("generic_decline", Trouble.VAGUE): 5.78,
    Refusal("incorrect_number", Trouble.REPLACED): 4.69,
    Refusal("try_again_later", Trouble.FAULT, "try_again_later"): 4.13,
    Refusal("partner_insufficient_funds", Trouble.FUNDS): 3.68,
    Refusal("invalid_account", Trouble.REPLACED): 2.71,
    Refusal("expired_card", Trouble.REPLACED): 1.14,
    Refusal("card_velocity_exceeded", Trouble.FUNDS): 1.05,
    # The remaining 5.45 are published as one figure, so this division of them is assumed.
    Refusal("authentication_required", Trouble.AUTHENTICATION): 1.50,
    Refusal("processing_error", Trouble.FAULT): 1.20,
    Refusal("issuer_not_available", Trouble.FAULT): 0.70,
    Refusal("call_issuer", Trouble.VAGUE): 0.65,
    Refusal("lost_card", Trouble.REPLACED): 0.70,
    Refusal("stolen_card", Trouble.REPLACED): 0.45,
    Refusal("pickup_card", Trouble.BLOCKED): 0.25,
}
