"""Stripe's rules for amounts."""

from sandbox.stripe.errors import Refusal

MAXIMUM = 99_999_999
ZERO_DECIMAL = frozenset("bif clp djf gnf jpy kmf krw mga pyg rwf vnd vuv xaf xof xpf".split())  # noqa: SIM905
_MINIMUMS = {
    **dict.fromkeys(("pln", "ron", "aed", "myr"), 200),
    **dict.fromkeys(("sek", "nok"), 300),
    **dict.fromkeys(("mxn", "thb"), 1000),
    "gbp": 30,
    "dkk": 250,
    "hkd": 400,
    "czk": 1500,
    "huf": 17500,
}


def minimum_charge(currency: str) -> int:
    return _MINIMUMS.get(currency, 50)


def check_currency(currency: str) -> None:
    if not (len(currency) == 3 and currency.isascii() and currency.isalpha()):
        raise Refusal(f"Invalid currency: {currency}.", param="currency")


def check_price(amount: int, currency: str, param: str = "unit_amount") -> None:
    check_currency(currency)
    if not 0 <= amount <= MAXIMUM:
        raise Refusal(f"The amount must be between 0 and {MAXIMUM}.", param=param)
    if currency in ("isk", "ugx") and amount % 100:
        raise Refusal(f"Amounts in {currency} must be divisible by 100.", param=param)


def display(amount: int, currency: str) -> str:
    figure = str(amount) if currency in ZERO_DECIMAL else f"{amount / 100:.2f}"
    return f"{figure} {currency.upper()}"
