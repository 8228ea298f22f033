"""What SQLite and PostgreSQL each do in their own way."""

from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AbstractAsyncContextManager
from typing import Any, Protocol

Reader = Callable[[str], AsyncIterator[Mapping[str, Any]]]
"""Streams the rows of a query."""


class Claimed(Exception):
    """Another process is using the database, and this one cannot work beside it."""


class Engine(Protocol):
    references: str
    """A query for each table as `child`, with each table that it refers to, if any, as `parent`."""

    def connection(self, *, patient: bool) -> dict[str, Any]:
        """Tortoise's settings. A patient connection gives a statement as long as it takes."""

    def exists(self) -> bool:
        """False where connecting would create the database."""

    def reading(self) -> AbstractAsyncContextManager[Reader]:
        """The database as it stood at one moment, whatever its schema. No writer is held up."""

    def migrating(self) -> AbstractAsyncContextManager[object]:
        """Wait until no other process is migrating."""

    def claimed(self, team: int | None) -> AbstractAsyncContextManager[object]:
        """Keep out every process that is not of this team, or raise `Claimed`. None works alone."""

    def continuing(self, table: str, after: int) -> list[str]:
        """The statements after which the table's new ids are above this one."""
