"""What is due, across all the tables. The worker asks so often that the ORM's cost would show."""

from collections.abc import Sequence
from datetime import datetime

from pydantic import TypeAdapter

from billing.records import walls
from billing.records.database import query
from billing.records.models import Due

_FREE = "lane NOT IN (SELECT lane FROM lease WHERE expires_at > $1)"
_MOMENT = TypeAdapter(datetime)


class Agenda:
    """A table is named by its place in the list."""

    def __init__(self, models: Sequence[type[Due]]) -> None:
        self._tables = [model._meta.db_table for model in models]
        # The first test is made once, and spares a table with nothing due the search for each creator.
        self._waiting = " UNION ALL ".join(
            f"""SELECT {place} AS place, id FROM creator WHERE EXISTS (SELECT 1 FROM "{table}" WHERE due_at <= $1)
            AND EXISTS (SELECT 1 FROM "{table}" WHERE creator_id = creator.id AND due_at <= $1)"""
            for place, table in enumerate(self._tables)
        )

    async def waiting(self, now: datetime) -> list[tuple[int, int]]:
        """Each table and creator that has something due."""
        with walls.lifted():
            return sorted((row["place"], row["id"]) for row in await query(self._waiting, now))

    async def due_lanes(self, place: int, now: datetime, limit: int) -> list[str]:
        """Of the creator's longest-due rows, those in lanes that nobody holds."""
        where = f"creator_id = $creator AND due_at <= $1 AND {_FREE} ORDER BY due_at LIMIT $2"
        rows = await query(f'SELECT lane FROM "{self._tables[place]}" WHERE {where}', now, limit)
        return [row["lane"] for row in rows]

    async def next_in(self, lane: str, now: datetime) -> tuple[int, int] | None:
        """The first due row of the first table that has one."""
        # The sums keep the planner on the lane's index, and off a walk through the whole table.
        where = "lane = $2 AND creator_id + 0 = $creator AND due_at <= $1 ORDER BY id + 0 LIMIT 1"
        rows = await query(self._each("id", where), now, lane)
        return min(((row["place"], row["id"]) for row in rows), default=None)

    async def next_due(self, now: datetime) -> datetime | None:
        """A lane that is held comes due when its lease runs out, in case its holder has died."""
        free = self._each("due_at", f"due_at IS NOT NULL AND {_FREE} ORDER BY due_at LIMIT 1")
        with walls.lifted():
            rows = await query(f"{free} UNION ALL SELECT -1, expires_at FROM lease WHERE expires_at > $1", now)
        return min((_MOMENT.validate_python(row["due_at"]) for row in rows), default=None)

    def _each(self, column: str, where: str) -> str:
        return " UNION ALL ".join(
            f'SELECT {place} AS place, {column} FROM (SELECT {column} FROM "{table}" WHERE {where}) AS found'
            for place, table in enumerate(self._tables)
        )
