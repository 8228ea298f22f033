"""Opening the database, and transactions."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from tortoise.connection import get_connection
from tortoise.context import TortoiseContext
from tortoise.migrations.api import migrate
from tortoise.transactions import in_transaction

P = ParamSpec("P")
T = TypeVar("T")

fence: ContextVar[Callable[[], Awaitable[None]] | None] = ContextVar("fence", default=None)
"""Runs first in every transaction, and raises if the writer has lost the right to write."""
_in_transaction = ContextVar("in_transaction", default=False)


def orm_config(url: str) -> dict[str, Any]:
    app = {"models": ["billing.records.models"], "migrations": "billing.records.migrations"}
    return {"connections": {"default": url}, "apps": {"billing": app}}


MIGRATIONS = orm_config("sqlite://:memory:")
"""For `python -m tortoise -c billing.records.database.MIGRATIONS makemigrations`."""


@asynccontextmanager
async def opened(url: str) -> AsyncIterator[None]:
    """Migrate and open the database for the current task and the tasks that it starts."""
    # Migrating leaves the ORM's context unusable, so it gets one of its own.
    async with TortoiseContext():
        await migrate(config=orm_config(url))
    async with TortoiseContext() as context:
        await context.init(config=orm_config(url))
        yield


def atomic(write: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, Coroutine[Any, Any, T]]:
    """Make a function one transaction, or part of its caller's. It must make no network call.

    The transaction is shielded, because Tortoise never frees its lock if it is cancelled while starting one.
    """

    async def transact(*args: P.args, **kwargs: P.kwargs) -> T:
        _in_transaction.set(True)
        async with in_transaction():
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
    """SQL with $1, $2 and so on for its values."""
    connection = get_connection("default")
    sql = sql.replace("$", "?") if connection.capabilities.dialect == "sqlite" else sql
    return await connection.execute_query_dict(sql, list(values))
