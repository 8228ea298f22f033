"""Members and monthly recurring revenue: today's totals, and each earlier day's by undoing the shifts since."""

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate

from billing.figures.scope import OFFERS, Row, Scope
from billing.figures.values import Growth, Period
from billing.rules.money import Money

_TOTALS = f"""
    SELECT source, currency, sum(members) AS members, sum(on_trial) AS on_trial, sum(leaving) AS leaving,
        sum(yearly_minor) AS yearly_minor, sum(CASE WHEN day BETWEEN $2 AND $3 THEN joined ELSE 0 END) AS joined
    FROM shift WHERE offer_id IN {OFFERS} GROUP BY source, currency
"""
_SHIFTS = f"""
    SELECT day, currency, sum(members) AS members, sum(yearly_minor) AS yearly_minor
    FROM shift WHERE offer_id IN {OFFERS} AND day >= $2 GROUP BY day, currency
"""


async def totals(scope: Scope) -> list[Row]:
    """For each source and currency."""
    return await scope.rows(_TOTALS, scope.period.first.toordinal(), scope.period.last.toordinal())


async def growth(scope: Scope, totals: list[Row]) -> Growth:
    shifts = await scope.rows(_SHIFTS, scope.period.first.toordinal())
    mrr = {}
    for currency in sorted({row["currency"] for row in totals}):
        totals_in, shifts_in = ([row for row in rows if row["currency"] == currency] for rows in (totals, shifts))
        if any(yearly := _series("yearly_minor", totals_in, shifts_in, scope.period)):
            mrr[currency] = [monthly(minor, currency) for minor in yearly]
    return Growth(
        members=_series("members", totals, shifts, scope.period),
        mrr=mrr,
        joined=sum_of("joined", totals),
        on_trial=sum_of("on_trial", totals),
        leaving=sum_of("leaving", totals),
    )


def monthly(yearly_minor: int, currency: str) -> Money:
    return Money((int(yearly_minor) + 6) // 12, currency)


def sum_of(column: str, rows: Iterable[Row]) -> int:
    return sum(int(row[column]) for row in rows)


def _series(column: str, totals: list[Row], shifts: list[Row], period: Period) -> list[int]:
    moved: Counter[int] = Counter()
    for row in shifts:
        moved[row["day"]] += int(row[column])
    opening = sum_of(column, totals) - moved.total()
    return list(accumulate((moved[day.toordinal()] for day in period.days[1:]), initial=opening))
