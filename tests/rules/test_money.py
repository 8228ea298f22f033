from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from billing.rules.money import Money, PriceFault, TypedPrice, chargeable, read_price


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
