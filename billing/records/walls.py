"""The walls between creators. A task works within one creator's, and its queries find nothing outside them.

A task that has entered none can read no creator's rows at all, so forgetting to is an error and not a leak.
"""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

from tortoise.manager import Manager
from tortoise.queryset import QuerySet

MARK = "$creator"
"""Stands in SQL for the id of the creator in hand.

`creator_id + 0 = $creator` is for a query that has a better index: the sum keeps the planner off this column's.
"""
TABLES: dict[str, str] = {}
"""Those that are walled, and the column that says whose each row is."""
_EVERYONE = 0
_NAMED = re.compile(r'(?:\b(?:from|join|update|into)\b|,)\s*"?(\w+)')
_within: ContextVar[int] = ContextVar("within")


class Breach(RuntimeError):
    """A bug: the code did not say whose rows it meant, or meant another creator's."""


@contextmanager
def within(creator_id: int) -> Iterator[None]:
    outer = _within.set(creator_id)
    try:
        yield
    finally:
        _within.reset(outer)


def lifted() -> AbstractContextManager[None]:
    """For the installation's own work, and for finding out whose something is. Keep the block short."""
    return within(_EVERYONE)


def in_force() -> int | None:
    """None while they are lifted."""
    if (creator_id := _within.get(None)) is None:
        raise Breach("This task is within no creator's walls")
    return creator_id or None


def creator_id() -> int:
    if (found := in_force()) is None:
        raise Breach("This needs one creator, and the walls are lifted")
    return found


class Walled(Manager):
    """Every query of its model starts from here."""

    def __init__(self, table: str, column: str) -> None:
        super().__init__()
        TABLES[table] = self._column = column

    def get_queryset(self) -> QuerySet[Any]:
        rows, ours = super().get_queryset(), in_force()
        # As an exclusion it uses no index, and so never lures the planner from the one that the query is meant for.
        return rows if ours is None else rows.exclude(**{f"{self._column}__not": ours})


def require_inside(table: str, row: object) -> None:
    """A row in hand is written by its id alone, so one that was read elsewhere must be stopped here."""
    if table in TABLES and in_force() not in (None, getattr(row, TABLES[table])):
        raise Breach(f"This {table} is another creator's")


def bind(sql: str, values: tuple[object, ...]) -> tuple[str, tuple[object, ...]]:
    """SQL that names a walled table must have the mark in it, which becomes its last value."""
    if MARK in sql:
        return sql.replace(MARK, f"${len(values) + 1}"), (*values, creator_id())
    if _names_walled_table(sql) and in_force():
        raise Breach(f"This SQL forgets its creator: {sql.strip()[:80]}")
    return sql, values


@lru_cache(maxsize=256)
def _names_walled_table(sql: str) -> bool:
    return not TABLES.keys().isdisjoint(_NAMED.findall(sql.lower()))
