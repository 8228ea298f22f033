"""Money taken, recovered and at risk."""

import json
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from billing.figures.growth import sum_of
from billing.figures.prices import HAS_A_PLAN, LAST_PAID, NOT_UNDONE, PRICE
from billing.figures.scope import OFFERS, Row, Scope
from billing.figures.values import Amounts, Debt, Risk, Sum, Takings, by_currency
from billing.records.lookups import get
from billing.records.models import Person
from billing.records.values import from_json
from billing.roster.people import profile_of
from billing.rules.actions import Cause
from billing.rules.ledger import Basis
from billing.rules.money import Money
from billing.rules.state import Standing

DEBTS_LISTED = 20

_PAYMENTS = f"""
    SELECT m.source, p.currency, p.basis,
        count(*) AS payments, sum(p.amount_minor) AS paid, sum(p.returned_minor) AS returned,
        sum(p.fee_minor) AS fees
    FROM payment p CROSS JOIN membership m
    WHERE p.paid_at >= $2 AND p.paid_at < $3 AND p.amount_minor > 0 AND (p.returned_minor = 0 OR {NOT_UNDONE})
        AND m.id = p.membership_id AND m.offer_id IN {OFFERS}
    GROUP BY 1, 2, 3
"""
_RECOVERED = f"""
    SELECT r.cause, r.collected, count(*) AS recoveries FROM recovery r CROSS JOIN membership m
    WHERE r.closed_at >= $2 AND r.closed_at < $3 AND r.collected IS NOT NULL
        AND m.id = r.membership_id AND m.offer_id IN {OFFERS}
    GROUP BY 1, 2
"""
_OWING = f"""
    FROM recovery r CROSS JOIN membership m CROSS JOIN plan {LAST_PAID}
    WHERE r.closed_at IS NULL AND m.id = r.membership_id AND m.recovery_started_at = r.started_at
        AND plan.id = m.plan_id
        AND m.standing IN ('{Standing.GRACE}', '{Standing.LAPSED}') AND m.end_reason IS NULL AND m.offer_id IN {OFFERS}
"""
_SUM = f"CASE WHEN {HAS_A_PLAN} THEN r.owed END AS owed, {PRICE}"
_OWED = f"SELECT {_SUM}, count(*) AS debts {_OWING} GROUP BY 1, 2, 3"
_SOONEST = f"""
    SELECT {_SUM}, m.person_id, m.standing = '{Standing.GRACE}' AS has_access,
        CASE WHEN m.standing = '{Standing.GRACE}' THEN m.access_until ELSE r.collection_ends_at END AS deadline,
        (SELECT name FROM offer WHERE id = m.offer_id) AS offer_name,
        EXISTS (SELECT 1 FROM unreachable WHERE person_id = m.person_id AND bot_id = $2) AS unreachable
    {_OWING} ORDER BY has_access DESC, deadline, m.id LIMIT {DEBTS_LISTED}
"""


async def payments(scope: Scope) -> list[Row]:
    return await scope.rows_in_period(_PAYMENTS)


def takings(payments: list[Row]) -> Takings:
    return Takings(
        paid=Sum(sum_of("payments", payments), _amounts("paid", payments)),
        outside=_amounts("paid", (row for row in payments if row["basis"] == Basis.OUTSIDE)),
        returned=_amounts("returned", payments),
        fees=_amounts("fees", payments),
        kept=by_currency(Money(int(row["paid"] - row["returned"] - row["fees"]), row["currency"]) for row in payments),
    )


async def recovered(scope: Scope) -> dict[Cause, Sum]:
    """The commonest cause first."""
    sums: defaultdict[Cause, Sum] = defaultdict(Sum)
    for row in await scope.rows_in_period(_RECOVERED):
        sums[Cause(row["cause"])] += _times(row["recoveries"], Money(**json.loads(row["collected"])))
    return dict(sorted(sums.items(), key=lambda item: (-item[1].count, item[0])))


async def risk(scope: Scope, bot_id: int) -> Risk:
    total = sum((_times(row["debts"], _owed(row)) for row in await scope.rows(_OWED)), Sum())
    return Risk(total, [await _debt(row) for row in await scope.rows(_SOONEST, bot_id)])


async def _debt(row: Row) -> Debt:
    return Debt(
        member=profile_of(await get(Person, row["person_id"])),
        offer_name=row["offer_name"],
        owed=_owed(row),
        has_access=bool(row["has_access"]),
        until=from_json(datetime, row["deadline"]),
        unreachable=bool(row["unreachable"]),
    )


def _owed(row: Row) -> Money:
    """Where no invoice names the sum, it is the plan's price or what they last paid outside."""
    return Money(**json.loads(row["owed"])) if row["owed"] else Money(row["amount_minor"], row["currency"])


def _times(count: int, each: Money) -> Sum:
    return Sum(count, (Money(count * each.amount_minor, each.currency),))


def _amounts(column: str, rows: Iterable[Row]) -> Amounts:
    return by_currency(Money(int(row[column]), row["currency"]) for row in rows)
