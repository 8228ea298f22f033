import pytest

from billing.rules.money import Money
from handlers.typed.amounts import AmountFault, read_amount


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("25", Money(2500, "eur")),
        ("0,20 €", Money(20, "eur")),
        ("$25 usd", Money(2500, "usd")),
        ("USD 25.50", Money(2550, "usd")),
        ("2 500 руб.", Money(250000, "rub")),
        ("2500₽", Money(250000, "rub")),
        ("300 uah", Money(30000, "uah")),
        ("500 yen", Money(500, "jpy")),
        ("$25", AmountFault.WHICH_CURRENCY),
        ("5.5 JPY", AmountFault.NO_DECIMALS),
        ("1,200", AmountFault.AMBIGUOUS),
        ("-5", AmountFault.UNREADABLE),
        ("cash", AmountFault.UNREADABLE),
        ("9" * 4000, AmountFault.TOO_LARGE),
    ],
    ids=lambda value: str(value)[:20],
)
def test_amount_as_typed_for_an_offer_in_euros(text, amount):
    assert read_amount(text, "eur") == amount
