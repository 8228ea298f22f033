"""Who lost access in a period, why, and what their grace cost."""

from collections import Counter
from enum import StrEnum
from typing import Any

from billing.figures.growth import sum_of
from billing.figures.scope import OFFERS, Row, Scope
from billing.figures.values import Churn, Reach, by_currency
from billing.rules.declines import DeclineClass
from billing.rules.money import Money
from billing.rules.state import Ending
from billing.views import LeaveReason

_DAY_SECONDS = 86_400
_ENDINGS = f"""
    SELECT s.source, s.currency, s.ending, s.decline, s.reach, s.came_back,
        CASE WHEN s.came_back THEN s.leave_reason ELSE m.leave_reason END AS reason,
        count(*) AS stays, sum(s.unpaid_seconds) AS unpaid_seconds, sum(s.unpaid_minor) AS unpaid_minor
    FROM stay s CROSS JOIN membership m
    WHERE s.ended_at >= $2 AND s.ended_at < $3 AND m.id = s.membership_id AND m.offer_id IN {OFFERS}
    GROUP BY 1, 2, 3, 4, 5, 6, 7
"""


async def endings(scope: Scope) -> list[Row]:
    return await scope.rows_in_period(_ENDINGS)


def churn(endings: list[Row]) -> Churn:
    chose = [row for row in endings if row["ending"] == Ending.CANCELLED]
    lost = [row for row in endings if row["ending"] == Ending.UNPAID]
    neither = [row for row in endings if row["ending"] not in (Ending.CANCELLED, Ending.UNPAID)]
    return Churn(
        chose=_counted(chose, "reason", LeaveReason),
        lost=_counted(lost, "decline", DeclineClass),
        reach=_counted(lost, "reach", Reach),
        came_back=sum_of("stays", (row for row in lost if row["came_back"])),
        neither=_counted(neither, "ending", Ending),
        unpaid_days=round(sum_of("unpaid_seconds", endings) / _DAY_SECONDS),
        unpaid_worth=by_currency(Money(int(row["unpaid_minor"]), row["currency"]) for row in endings),
    )


def _counted(rows: list[Row], column: str, kind: type[StrEnum]) -> Counter[Any]:
    counts: Counter[StrEnum | None] = Counter()
    for row in rows:
        counts[row[column] and kind(row[column])] += row["stays"]
    return counts
