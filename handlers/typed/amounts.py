"""An amount that was paid outside. It need not be one that Stripe could charge, nor in a currency that we sell in."""

import re
from enum import StrEnum, auto

from babel.numbers import is_currency

from billing.rules.money import Money, PriceFault, exactly, read_price

_ROUBLES = re.compile(r"₽|(?<![^\W\d])(?:р|руб\w*|ro?ubles?)\b\.?")
_CODE = re.compile(r"(?<![a-z])[a-z]{3}(?![a-z])")


class AmountFault(StrEnum):
    UNREADABLE = auto()
    AMBIGUOUS = auto()
    WHICH_CURRENCY = auto()
    NO_DECIMALS = auto()
    TOO_LARGE = auto()


_FAULTS = {
    PriceFault.AMBIGUOUS: AmountFault.AMBIGUOUS,
    PriceFault.UNKNOWN_CURRENCY: AmountFault.WHICH_CURRENCY,
    PriceFault.NO_DECIMALS: AmountFault.NO_DECIMALS,
    PriceFault.TOO_LARGE: AmountFault.TOO_LARGE,
}


def read_amount(text: str, usual: str) -> Money | AmountFault:
    text = _ROUBLES.sub(" rub ", text.lower())
    if (code := _CODE.search(text)) and is_currency(code[0].upper()):
        text, usual = text.replace(code[0], " ", 1), code[0]
    typed = read_price(text, usual)
    if isinstance(typed, PriceFault):
        return _FAULTS.get(typed, AmountFault.UNREADABLE)
    amount = exactly(typed.amount, typed.currency) if typed.currency else PriceFault.UNKNOWN_CURRENCY
    return _FAULTS[amount] if isinstance(amount, PriceFault) else amount
