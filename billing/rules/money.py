"""Amounts, currencies and intervals, and reading them as people type them."""

import re
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from enum import StrEnum, auto

# The smallest charge that Stripe takes, in minor units. Only these currencies can be sold in.
MINIMUM_MINOR = {
    "usd": 50, "eur": 50, "gbp": 30, "cad": 50, "aud": 50, "chf": 50, "sgd": 50,
    "inr": 50, "jpy": 50, "pln": 200, "ron": 200, "aed": 200, "myr": 200, "dkk": 250,
    "sek": 300, "nok": 300, "hkd": 400, "mxn": 1000, "thb": 1000, "czk": 1500, "huf": 17500,
}  # fmt: skip
DEBIT_SCHEMES = {"eur": "SEPA", "usd": "ACH", "gbp": "Bacs"}
MAXIMUM_MINOR = 99_999_999
STARS = "xtr"
_WITHOUT_DECIMALS = {"jpy", STARS}
_SYMBOLS = {
    "€": "eur", "euro": "eur", "euros": "eur", "£": "gbp", "pound": "gbp", "pounds": "gbp", "us$": "usd", "c$": "cad",
    "a$": "aud", "₹": "inr", "฿": "thb", "zł": "pln", "kč": "czk", "yen": "jpy", "yenes": "jpy", "libras": "gbp",
    "евро": "eur", "фунт": "gbp", "фунта": "gbp", "фунтов": "gbp", "иен": "jpy", "йен": "jpy",
}  # fmt: skip
_DOLLARS = "$", "dollar", "dollars", "dólar", "dólares", "dolar", "dolares", "доллар", "доллара", "долларов"
_SHARED_SYMBOLS = {
    **dict.fromkeys(_DOLLARS, ("usd", "cad", "aud", "sgd", "hkd", "mxn")),
    "¥": ("jpy",),
    "pesos": ("mxn",),
    "kr": ("dkk", "sek", "nok"),
}
"""Several of the world's currencies use each, so the currency is asked for."""

_CURRENCY = r"[^\d\s.,+-]{1,8}"
_PERIOD = re.compile(
    r"(/|\b(per|an?|every|al|a la|por|cada|в|за) )\s*"
    r"(wk|week|mo|month|quarter|yr|year|semana|mes|trimestre|año|неделю|мес|месяц|квартал|год)\.?$"
    r"|\b(week|month|year)ly$"
)
_PRICE = re.compile(rf"(?P<before>{_CURRENCY})?\s*(?P<number>\d[\d\s.,'’]*?)\s*(?P<after>{_CURRENCY})?")
_NUMBER = re.compile(
    r"(?P<whole>\d+|[1-9]\d{0,2}(?P<group>[\s.,'’])\d{3}(?:(?P=group)\d{3})*)"
    r"(?:(?!(?P=group))[.,](?P<fraction>\d{1,2}))?"
)


class Interval(StrEnum):
    WEEK = auto()
    MONTH = auto()
    QUARTER = auto()
    YEAR = auto()

    @property
    def shortest(self) -> timedelta:
        return timedelta(days={"week": 7, "month": 28, "quarter": 89, "year": 365}[self])


@dataclass(frozen=True)
class Term:
    """What one payment buys: a period that renews, a pass of some days, or with neither, a lifetime."""

    interval: Interval | None = None
    days: int | None = None

    @property
    def key(self) -> str:
        return self.interval or (f"{self.days}d" if self.days else "life")

    @property
    def rank(self) -> tuple[bool, timedelta]:
        """Subscriptions come before single payments, and the short before the long."""
        if self.interval:
            return False, self.interval.shortest
        return True, timedelta(self.days) if self.days else timedelta.max


class PriceFault(StrEnum):
    NOT_A_NUMBER = auto()
    AMBIGUOUS = auto()
    UNKNOWN_CURRENCY = auto()
    NO_DECIMALS = auto()
    TOO_SMALL = auto()
    TOO_LARGE = auto()


@dataclass(frozen=True)
class Money:
    amount_minor: int
    currency: str

    @property
    def decimals(self) -> int:
        return _decimals(self.currency)

    @property
    def amount(self) -> Decimal:
        return Decimal(self.amount_minor).scaleb(-self.decimals)


@dataclass(frozen=True)
class TypedPrice:
    amount: Decimal
    currency: str | None


def read_price(text: str, usual: str | None = None) -> TypedPrice | PriceFault:
    """Read "9.99", "9,99", "€1 200,50" or "5 usd". "1,200" could mean two things, so it is not guessed at.

    The currency is the `usual` one unless the text points to another.
    """
    text = _PERIOD.sub("", text.strip().lower()).strip()
    price = _PRICE.fullmatch(re.sub(r"(?<![\d.,])\.(?=\d)", "0.", re.sub(r"(?<=\d)[.,]-", "", text)))
    number = price and _NUMBER.fullmatch(price["number"])
    if not price or not number:
        return PriceFault.NOT_A_NUMBER
    if re.fullmatch(r"\d+[.,]\d{3}", number[0]):
        return PriceFault.AMBIGUOUS
    marks = [mark for mark in (price["before"], price["after"]) if mark]
    currencies = {read_currency(mark) for mark in marks if mark not in _SHARED_SYMBOLS}
    if None in currencies or len(currencies) > 1:
        return PriceFault.UNKNOWN_CURRENCY
    implied = usual if all(usual in _SHARED_SYMBOLS.get(mark, ()) for mark in marks) else None
    whole = re.sub(r"\D", "", number["whole"])
    return TypedPrice(Decimal(f"{whole}.{number['fraction'] or 0}"), next(iter(currencies), implied))


def read_currency(text: str) -> str | None:
    typed = text.strip().lower()
    return typed if typed in MINIMUM_MINOR else _SYMBOLS.get(typed)


def exactly(amount: Decimal, currency: str) -> Money | PriceFault:
    minor = amount.scaleb(_decimals(currency))
    if minor > MAXIMUM_MINOR:
        return PriceFault.TOO_LARGE
    return Money(int(minor), currency) if minor == int(minor) else PriceFault.NO_DECIMALS


def chargeable(amount: Decimal, currency: str) -> Money | PriceFault:
    price = exactly(amount, currency)
    return PriceFault.TOO_SMALL if isinstance(price, Money) and price.amount_minor < MINIMUM_MINOR[currency] else price


def _decimals(currency: str) -> int:
    return 0 if currency in _WITHOUT_DECIMALS else 2
