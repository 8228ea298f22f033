import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from billing.rules.duplicates import paid_twice
from billing.rules.ledger import FOREVER, Basis, Invoice, InvoiceState, Ledger, Phase
from billing.rules.money import STARS, Money
from billing.rules.queueing import start_of
from tests.rules.books import day, paid, subscription

START = datetime(2027, 3, 10, tzinfo=UTC)


def placed(ledger, name, at, length, twins=()):
    bought = Invoice(name, None, InvoiceState.PAID, False, Money(100, STARS), at, at + length, paid_at=at)
    start = start_of(bought, twins, ledger, max((each.period_end for each in ledger.invoices), default=None))
    more = {"basis": Basis.PASS, "collected": True, "from_balance": True}
    return ledger + Ledger(invoices=(replace(bought, period_start=start, period_end=start + length, **more),))


def test_no_day_is_lost_or_bought_twice_and_a_bill_paid_twice_is_a_duplicate():
    luck = random.Random(8)
    for _ in range(200):
        ledger, at = Ledger(), START
        for number in range(luck.randint(1, 6)):
            at, length = at + timedelta(minutes=luck.choice([1, 500, 50_000])), timedelta(luck.randint(1, 40))
            held_until = max([at, *(each.period_end for each in ledger.invoices)])
            ledger = placed(ledger, str(number), at, length)
            assert ledger.invoices[-1].period_end == held_until + length
        assert not paid_twice(ledger, (), ())

        ledger = placed(ledger, "again", at + timedelta(seconds=5), length, twins=[str(number)])
        assert [each.id for each in paid_twice(ledger, (), ())] == ["again"]


@pytest.mark.parametrize(
    ("other", "payment", "bought", "starts"),
    [
        ({}, {}, {}, 0),
        ({"ending": True}, {}, {}, 30),
        ({"phase": Phase.CANCELLED}, {}, {}, 30),
        ({}, {"paid_at": day(-1)}, {}, 30),
        ({}, {"collected": False}, {}, 30),
        ({}, {"taken_back_at": day(0)}, {}, 30),
        ({}, {}, {"renewal": True}, 30),
        ({}, {}, {"period_end": FOREVER}, 0.01),
    ],
)
def test_first_payment_races_only_one_just_taken_on_a_subscription_that_goes_on(other, payment, bought, starts):
    ledger = Ledger((subscription(**other),), (paid("card", 0, **payment),))

    assert start_of(paid("stars", 0.01, of="stars", **bought), (), ledger, day(30)) == day(starts)
