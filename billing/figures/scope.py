"""Whose figures are asked for, and the reading of them in steps short enough for the event loop."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from billing.figures.values import Period
from billing.records.database import query

Row = dict[str, Any]

OFFERS = "(SELECT id FROM offer WHERE creator_id = $creator AND $1 IN (code, ''))"
STEP = timedelta(days=5)


@dataclass(frozen=True)
class Scope:
    """Each query has `OFFERS` in it, so its own values start at $2.

    Left to choose, SQLite would walk all of an offer's members. So tables are put in order by CROSS JOIN, and
    `+ 0` keeps it from a column's index.
    """

    offer_code: str
    """Empty for all of their offers."""
    period: Period

    async def rows(self, sql: str, *values: object) -> list[Row]:
        return await query(sql.strip(), self.offer_code, *values)

    async def rows_in_period(self, sql: str) -> list[Row]:
        """For a query from $2 until $3. A group can come back once for each step."""
        rows, start = [], self.period.starts_at
        while start < self.period.ends_at:
            rows += await self.rows(sql, start, min(start + STEP, self.period.ends_at))
            start += STEP
        return rows
