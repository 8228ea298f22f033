"""Tortoise's SQLite client, using its thread only to wait for the disk.

Passing a statement to the thread and back takes several times as long as running it, and Tortoise holds its one
connection all that while. Here statements run on the event loop, so each must be quick, and reads queue for nothing.

It overrides private methods of Tortoise and aiosqlite, so pyproject.toml holds each to one minor version.
"""

import asyncio
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import aiosqlite
from tortoise.backends.base.client import TransactionalDBClient
from tortoise.backends.sqlite.client import (
    SqliteClient,
    SqliteTransactionContext,
    SqliteTransactionWrapper,
    translate_exceptions,
)
from tortoise.exceptions import TransactionManagementError

from billing.urgency import UrgentFirstLock, is_urgent

_NORMAL = 1
_flushing = ContextVar("flushing", default=True)


@contextmanager
def unflushed() -> Iterator[None]:
    """For bookkeeping that is simply done again if the power fails. It reaches the disk with the next other commit."""
    outer = _flushing.set(False)
    try:
        yield
    finally:
        _flushing.reset(outer)


def _connect(file: str) -> sqlite3.Connection:
    connection = sqlite3.connect(file, isolation_level=None, check_same_thread=False)
    connection.row_factory = sqlite3.Row
    return connection


class _Writer(aiosqlite.Connection):
    def __init__(self, file: str, pragmas: dict[str, Any]) -> None:
        self._direct = _connect(file)
        self._direct.executescript(";".join(f"PRAGMA {name}={value}" for name, value in pragmas.items()))
        (self._synchronous,) = self._direct.execute("PRAGMA synchronous").fetchone()
        super().__init__(lambda: self._direct, iter_chunk_size=64)

    async def execute(self, sql: str) -> None:  # type: ignore[override]
        """A transaction takes the write lock as it begins, since one that has already read cannot wait for it."""
        self._choose_durability()
        self._direct.execute("BEGIN IMMEDIATE" if sql == "BEGIN" else sql)

    async def execute_fetchall(self, sql: str, values: Sequence[Any] | None = None) -> Any:  # type: ignore[override]
        self._choose_durability()
        if _flushing.get() and not self.in_transaction:
            return await super().execute_fetchall(sql, values)
        return self._direct.execute(sql, values or ()).fetchall()

    async def execute_insert(self, sql: str, values: Sequence[Any] | None = None) -> Any:  # type: ignore[override]
        self._choose_durability()
        if _flushing.get() and not self.in_transaction:
            return await super().execute_insert(sql, values)
        return (self._direct.execute(sql, values or ()).lastrowid,)

    async def commit(self) -> None:
        if _flushing.get() and self.in_transaction:
            await super().commit()
        else:
            self._direct.commit()

    def _choose_durability(self) -> None:
        if not self.in_transaction:
            level = self._synchronous if _flushing.get() else min(self._synchronous, _NORMAL)
            self._direct.execute(f"PRAGMA synchronous={level}")


class _Transaction(SqliteTransactionContext):
    async def __aenter__(self) -> TransactionalDBClient:
        """Tortoise would keep its lock for ever after failing to begin, as when another program has the file locked."""
        try:
            return await super().__aenter__()
        except TransactionManagementError as error:
            await self.__aexit__(TransactionManagementError, error, None)
            raise


class _Client(SqliteClient):
    """Statements inside a transaction do not come through here, so they read what it has written."""

    _reader: sqlite3.Connection | None = None

    def __init__(self, file_path: str, **options: Any) -> None:
        super().__init__(file_path, **options)
        self._lock = UrgentFirstLock()

    async def create_connection(self, with_db: bool) -> None:
        if not self._connection:
            self._connection = await _Writer(self.filename, self.pragmas)
            await self._post_connect()

    async def close(self) -> None:
        if self._reader:
            self._reader.close()
            self._reader = None
        await super().close()

    async def execute_query(self, query: str, values: list[Any] | None = None) -> Any:
        if not query.startswith("SELECT"):
            return await super().execute_query(query, values)
        rows = await self._read(query, values)
        return len(rows), rows

    async def execute_query_dict(self, query: str, values: list[Any] | None = None) -> list[dict[str, Any]]:
        _, rows = await self.execute_query(query, values)
        return list(map(dict, rows))

    def _in_transaction(self) -> _Transaction:
        return _Transaction(SqliteTransactionWrapper(self), self._lock)

    @translate_exceptions
    async def _read(self, query: str, values: list[Any] | None) -> list[sqlite3.Row]:
        if not is_urgent():
            await asyncio.sleep(0)  # Bulk work makes way.
        self.log.debug("%s: %s", query, values)
        self._reader = self._reader or _connect(self.filename)
        return self._reader.execute(query, values or ()).fetchall()


client_class = _Client
