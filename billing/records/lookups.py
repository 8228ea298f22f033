"""Rows by the values of their columns. The ORM takes longer to build such a query than the database takes to run it."""

from datetime import datetime
from functools import cache
from typing import TypeVar

from tortoise.exceptions import DoesNotExist
from tortoise.expressions import Subquery

from billing.records import walls
from billing.records.database import query
from billing.records.models import Person, Record

Row = TypeVar("Row", bound=Record)


async def find(model: type[Row], **columns: int | str | datetime) -> list[Row]:
    """Oldest first."""
    table = model._meta.db_table
    whose = walls.TABLES[table] if table in walls.TABLES and walls.in_force() else None
    rows = await query(_select(table, whose, *columns), *columns.values())
    return [model._init_from_db(**row) for row in sorted(rows, key=lambda row: row["id"])]


async def get(model: type[Row], row_id: int) -> Row:
    for row in await find(model, id=row_id):
        return row
    raise DoesNotExist(model)


def person_with(telegram_id: int) -> Subquery:
    """For a filter on `person_id`. Given a join, the planner walks an offer's members or a chat's seats instead."""
    return Subquery(Person.filter(telegram_id=telegram_id, creator_id=walls.creator_id()).values("id"))


def marks(count: int, *, after: int = 0) -> str:
    """The places in an SQL list for this many values, where `after` other values come before them."""
    return ", ".join(f"${place}" for place in range(after + 1, after + count + 1))


@cache
def _select(table: str, whose: str | None, *columns: str) -> str:
    conditions = [f'"{column}" = ${place}' for place, column in enumerate(columns, 1)]
    conditions += [f"{whose} + 0 = {walls.MARK}"] if whose else []
    return f'SELECT * FROM "{table}" WHERE {" AND ".join(conditions)}'
