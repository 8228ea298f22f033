"""Opening the database, and the ways into it: a transaction, a change to a row, and plain SQL."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Sequence
from contextlib import asynccontextmanager
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from tortoise.backends.base.executor import EXECUTOR_CACHE
from tortoise.connection import get_connection
from tortoise.context import TortoiseContext
from tortoise.exceptions import BaseORMException
from tortoise.transactions import in_transaction

from billing.records import postgres, walls
from billing.records.engine import Engine
from billing.records.migrating import bring_up_to_date, orm_config
from billing.records.sqlite import Sqlite

P = ParamSpec("P")
T = TypeVar("T")

fence: ContextVar[Callable[[], Awaitable[None]] | None] = ContextVar("fence", default=None)
"""Runs first in every transaction, and raises if the writer has lost the right to write."""
_in_transaction = ContextVar("in_transaction", default=False)

ERRORS = sqlite3.Error, BaseORMException, *postgres.ERRORS
"""What either database raises when it is full, broken or out of reach."""
MIGRATIONS = orm_config("sqlite://:memory:")
"""For `python -m tortoise -c billing.records.database.MIGRATIONS makemigrations`."""


def engine_for(url: str) -> Engine:
    return Sqlite(url) if url.startswith("sqlite:") else postgres.Postgres(url)


@asynccontextmanager
async def opened(url: str, *, snapshots: Path | None = None, patient: bool = False) -> AsyncIterator[None]:
    """Migrate and open the database for the current task and the tasks that it starts."""
    engine = engine_for(url)
    await bring_up_to_date(engine, snapshots)
    EXECUTOR_CACHE.clear()  # Tortoise keeps its statements in the dialect of whichever database it opened first.
    async with TortoiseContext() as context:
        await context.init(config=orm_config(engine.connection(patient=patient)))
        yield


def atomic(write: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, Coroutine[Any, Any, T]]:
    """Make a function one transaction, or part of its caller's. It must make no network call.

    Transactions take turns, on PostgreSQL as on SQLite, so one that looks for a row and then creates it cannot race.
    The transaction is shielded, because Tortoise never frees its lock if it is cancelled while starting one.
    """

    async def transact(*args: P.args, **kwargs: P.kwargs) -> T:
        _in_transaction.set(True)
        async with in_transaction() as connection:
            if connection.capabilities.dialect == "postgres":
                await connection.execute_script(postgres.TAKE_TURN)
            if check := fence.get():
                await check()
            return await write(*args, **kwargs)

    @wraps(write)
    async def run(*args: P.args, **kwargs: P.kwargs) -> T:
        if _in_transaction.get():
            return await write(*args, **kwargs)
        return await asyncio.shield(transact(*args, **kwargs))

    return run


async def change(row: Any, **values: object) -> None:
    """Write these columns and no others, so that a wake-up written meanwhile survives."""
    if changed := {name: value for name, value in values.items() if getattr(row, name) != value}:
        await atomic(row.update_from_dict(changed).save)(update_fields=list(changed))


async def query(sql: str, *values: object) -> list[dict[str, Any]]:
    """SQL with $1, $2 and so on for its values, and $creator for the id of the creator in hand."""
    sql, values = walls.bind(sql, values)
    return await get_connection("default").execute_query_dict(_in_dialect(sql), list(values))


async def insert_many(table: str, columns: Sequence[str], rows: list[list[Any]]) -> None:
    """As they are, whoever's they say they are."""
    names = ", ".join(f'"{column}"' for column in columns)
    places = ", ".join(f"${place + 1}" for place in range(len(columns)))
    await get_connection("default").execute_many(
        _in_dialect(f'INSERT INTO "{table}" ({names}) VALUES ({places})'), rows
    )


async def insert_like(first: Any, columns: Sequence[str], rows: list[list[Any]]) -> None:
    """Copies of an unsaved row that differ in these columns. A model for each would cost many times more."""
    fields = {name: first._meta.fields_map[name] for name in first._meta.db_fields - {"id", *columns}}
    same = [field.to_db_value(getattr(first, name), first) for name, field in fields.items()]
    await insert_many(first._meta.db_table, [*columns, *fields], [row + same for row in rows])


def _in_dialect(sql: str) -> str:
    return sql.replace("$", "?") if get_connection("default").capabilities.dialect == "sqlite" else sql
