from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from billing.rules.discounts import PromoFault, read_code, read_off, reduced
from billing.rules.fees import Fee, read_fee
from billing.rules.money import Interval, Money, PriceFault, Term, TypedPrice, chargeable, read_price


@given(
    minor=st.integers(50, 99_999_999),
    marks=st.sampled_from([(".", ""), (",", ""), (".", ","), (",", "."), (",", " "), (",", "\u00a0"), (".", "'")]),
    shape=st.sampled_from(
        ["€{}", "{}€", "{} €", " {} EUR ", "eur {}", "{}Eur", "{} euros", "€{}/month", "€{} a month"]
    ),
)
def test_price_is_the_same_however_it_is_typed(minor, marks, shape):
    point, group = marks
    typed = read_price(shape.format(f"{minor // 100:,}".replace(",", group) + f"{point}{minor % 100:02}"))

    assert chargeable(typed.amount, typed.currency) == Money(minor, "eur")


@given(st.text("0123456789.,' -+eE_€$٣²", max_size=12) | st.text(max_size=12))
def test_any_text_gives_a_fault_or_a_price_that_stripe_can_charge(text):
    typed = read_price(text)
    price = chargeable(typed.amount, "usd") if isinstance(typed, TypedPrice) else typed

    assert isinstance(price, PriceFault) or 50 <= price.amount_minor <= 99_999_999


@pytest.mark.parametrize("text", ["-5", "1e3", "NaN", "1_0", "9.9.9", "1,20,000", "", "9.999,9.9"])
def test_what_is_no_price_is_not_read_as_one(text):
    assert isinstance(read_price(text), PriceFault)


@pytest.mark.parametrize("text", ["1,200", "1.200", "€12.500"])
def test_three_digits_after_one_separator_are_not_guessed_at(text):
    assert read_price(text) is PriceFault.AMBIGUOUS


def test_currencies_have_stripes_decimals():
    assert chargeable(Decimal(500), "jpy") == Money(500, "jpy")
    assert chargeable(Decimal(500), "huf") == Money(50_000, "huf")


@pytest.mark.parametrize(
    ("amount", "currency", "read"),
    [
        ("0.49", "eur", PriceFault.TOO_SMALL),
        ("0.50", "eur", Money(50, "eur")),
        ("999999.99", "eur", Money(99_999_999, "eur")),
        ("1000000", "eur", PriceFault.TOO_LARGE),
        ("500.5", "jpy", PriceFault.NO_DECIMALS),
    ],
)
def test_price_must_be_one_that_stripe_can_charge(amount, currency, read):
    assert chargeable(Decimal(amount), currency) == read


@pytest.mark.parametrize(
    ("text", "usual", "currency"),
    [("5", "eur", "eur"), ("$5", "cad", "cad"), ("$5", "eur", None), ("$5 usd", "cad", "usd")],
)
def test_currency_is_the_usual_one_unless_the_text_points_to_another(text, usual, currency):
    assert read_price(text, usual) == TypedPrice(Decimal(5), currency)


@pytest.mark.parametrize("text", ["5 xyz", "€5 usd"])
def test_currency_that_is_unknown_or_in_doubt_is_not_guessed_at(text):
    assert read_price(text, "eur") is PriceFault.UNKNOWN_CURRENCY


def test_amount_is_in_whole_units():
    assert (Money(950, "eur").amount, Money(950, "jpy").amount) == (Decimal("9.5"), 950)


def test_terms_are_listed_subscriptions_first_and_short_before_long():
    terms = [Term(), Term(days=30), Term(Interval.YEAR), Term(days=3), Term(Interval.WEEK)]

    assert [each.key for each in sorted(terms, key=lambda each: each.rank)] == ["week", "year", "3d", "30d", "life"]


@pytest.mark.parametrize(
    ("off", "left"),
    [
        (Money(850, "eur"), Money(50, "eur")),
        (Money(851, "eur"), PromoFault.UNDER_MINIMUM),
        (Money(2000, "eur"), Money(0, "eur")),
        (Money(100, "usd"), PromoFault.OTHER_CURRENCY),
    ],
)
def test_amount_off_leaves_nothing_or_a_price_that_can_be_charged(off, left):
    assert reduced(Money(900, "eur"), off) == left


def test_code_has_one_spelling_and_may_take_everything_off():
    assert [read_code(text) for text in (" весна-1 ", "two words", "x" * 33)] == ["ВЕСНА-1", None, None]
    assert read_off("100%", "eur") == 100


def test_fee_is_rounded_to_the_nearest_minor_unit():
    assert [Fee(250).of(minor) for minor in (899, 900, 10**6)] == [22, 23, 25_000]
    assert read_fee(".5%") == Fee(50)
