"""What is due, across all the tables, in one query each. The worker asks so often that the ORM's cost would show."""

from collections.abc import Sequence
from datetime import datetime

from pydantic import TypeAdapter

from billing.records.database import query
from billing.records.models import Due

_FREE = "lane NOT IN (SELECT lane FROM lease WHERE expires_at > $1)"
_MOMENT = TypeAdapter(datetime)


class Agenda:
    """A table is named by its place in the list."""

    def __init__(self, models: Sequence[type[Due]]) -> None:
        self._tables = [model._meta.db_table for model in models]

    async def due_lanes(self, now: datetime, limit: int) -> list[tuple[int, str]]:
        """Of each table's longest-due rows, those in lanes that nobody holds."""
        rows = await query(self._each("lane", f"due_at <= $1 AND {_FREE} ORDER BY due_at LIMIT $2"), now, limit)
        return [(row["place"], row["lane"]) for row in rows]

    async def next_in(self, lane: str, now: datetime) -> tuple[int, int] | None:
        """The first due row of the first table that has one."""
        # The sum keeps the planner on the lane's index, and off a walk through the whole table in order of id.
        rows = await query(self._each("id", "lane = $2 AND due_at <= $1 ORDER BY id + 0 LIMIT 1"), now, lane)
        return min(((row["place"], row["id"]) for row in rows), default=None)

    async def next_due(self, now: datetime) -> datetime | None:
        """A lane that is held comes due when its lease runs out, in case its holder has died."""
        free = self._each("due_at", f"due_at IS NOT NULL AND {_FREE} ORDER BY due_at LIMIT 1")
        rows = await query(f"{free} UNION ALL SELECT -1, expires_at FROM lease WHERE expires_at > $1", now)
        return min((_MOMENT.validate_python(row["due_at"]) for row in rows), default=None)

    def _each(self, column: str, where: str) -> str:
        return " UNION ALL ".join(
            f'SELECT {place} AS place, {column} FROM (SELECT {column} FROM "{table}" WHERE {where}) AS found'
            for place, table in enumerate(self._tables)
        )
