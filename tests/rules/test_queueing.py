import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from billing.rules.duplicates import paid_twice
from billing.rules.ledger import Basis, Invoice, InvoiceState, Ledger
from billing.rules.money import STARS, Money
from billing.rules.queueing import start_of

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
