"""What a promo code takes off a price."""

import re
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum, auto

from billing.rules.money import MINIMUM_MINOR, Money, PriceFault, exactly, read_price

LONGEST_CODE = 32
_PER_CENT = r"%|per ?cent|por ?ciento|процент\w*"
_PADDING = r"^[-−–]|\boff\b|\bde descuento\b|\bскидка\b"


class PromoFault(StrEnum):
    """Why a buyer cannot have a code's discount."""

    UNKNOWN = auto()
    ENDED = auto()
    EXPIRED = auto()
    USED_UP = auto()
    ALREADY_USED = auto()
    OTHER_CURRENCY = auto()
    UNDER_MINIMUM = auto()
    ALREADY_DISCOUNTED = auto()
    NOTHING_DUE_YET = auto()


class DiscountFault(StrEnum):
    """Why what a creator typed is no discount."""

    UNREADABLE = auto()
    NO_UNIT = auto()
    BAD_PERCENTAGE = auto()
    OTHER_CURRENCY = auto()


@dataclass(frozen=True)
class Discount:
    off: Money | int
    """An amount, or a percentage."""
    for_ever: bool
    """Otherwise it is off the first payment only."""


def read_code(text: str) -> str | None:
    """In the one spelling that is stored. Any alphabet will do."""
    code = text.strip().upper()
    return code if re.fullmatch(rf"[\w-]{{1,{LONGEST_CODE}}}", code) else None


def read_off(text: str, currency: str) -> Money | int | DiscountFault | PriceFault:
    """Read "20%", "20 % off" or "€5". A bare number could be either, so it is not guessed at."""
    text, per_cents = re.subn(_PER_CENT, "", re.sub(_PADDING, "", text.strip().lower()))
    typed, is_bare = read_price(text, usual=currency), re.fullmatch(r"[\d\s.,]+", text)
    if typed is PriceFault.AMBIGUOUS:
        return typed
    if isinstance(typed, PriceFault) or not typed.amount or (per_cents and not is_bare):
        return DiscountFault.UNREADABLE
    if is_bare:
        return _percentage(typed.amount) if per_cents else DiscountFault.NO_UNIT
    return exactly(typed.amount, currency) if typed.currency == currency else DiscountFault.OTHER_CURRENCY


def reduced(price: Money, off: Money | int) -> Money | PromoFault:
    """Half a minor unit goes to the buyer, as it does with Stripe's coupons."""
    if isinstance(off, Money) and off.currency != price.currency:
        return PromoFault.OTHER_CURRENCY
    off_minor = off.amount_minor if isinstance(off, Money) else (price.amount_minor * off + 50) // 100
    left_minor = max(price.amount_minor - off_minor, 0)
    if 0 < left_minor < MINIMUM_MINOR[price.currency]:
        return PromoFault.UNDER_MINIMUM
    return Money(left_minor, price.currency)


def _percentage(number: Decimal) -> int | DiscountFault:
    return int(number) if number <= 100 and number == int(number) else DiscountFault.BAD_PERCENTAGE
