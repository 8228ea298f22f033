"""SQLite: one file, served by one process."""

import asyncio
import fcntl
import sqlite3
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, closing
from pathlib import Path
from typing import IO, Any

import aiosqlite
from tortoise.backends.base.config_generator import expand_db_url

from billing.records import sqlite_client
from billing.records.engine import Claimed, Reader


class Sqlite:
    references = """
        SELECT name AS child, "table" AS parent FROM sqlite_master LEFT JOIN pragma_foreign_key_list(name)
        WHERE type = 'table' AND name NOT LIKE 'sqlite%'
    """

    def __init__(self, url: str) -> None:
        self._connection = expand_db_url(url)
        self._file: str = self._connection["credentials"]["file_path"]

    def connection(self, *, patient: bool) -> dict[str, Any]:
        return self._connection | {"engine": sqlite_client.__name__}

    def exists(self) -> bool:
        return Path(self._file).exists()

    @asynccontextmanager
    async def reading(self) -> AsyncIterator[Reader]:
        async def read(sql: str) -> AsyncIterator[Mapping[str, Any]]:
            async for row in await connection.execute(sql):
                yield dict(row)

        async with aiosqlite.connect(self._file, isolation_level=None, iter_chunk_size=1000) as connection:
            connection.row_factory = aiosqlite.Row
            await connection.execute("BEGIN")
            yield read

    @asynccontextmanager
    async def migrating(self) -> AsyncIterator[None]:
        with self._lock_file("migrating") as file:
            await asyncio.to_thread(fcntl.flock, file, fcntl.LOCK_EX)
            self._check_opens()
            yield

    @asynccontextmanager
    async def claimed(self, team: int | None) -> AsyncIterator[None]:
        with self._lock_file("serving") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise Claimed from None
            yield

    def continuing(self, table: str, after: int) -> list[str]:
        return [
            f"DELETE FROM sqlite_sequence WHERE name = '{table}'",
            f"INSERT INTO sqlite_sequence VALUES ('{table}', {after})",
        ]

    def _check_opens(self) -> None:
        """When Tortoise fails to connect it keeps its lock, and then hangs for ever."""
        with closing(sqlite3.connect(self._file)) as connection:
            connection.execute("PRAGMA journal_mode=WAL")

    def _lock_file(self, purpose: str) -> IO[str]:
        """Not the database itself: closing any handle on that file would drop SQLite's own locks."""
        return Path(f"{Path(self._file).resolve()}-{purpose}").open("a")
