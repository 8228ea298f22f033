"""PostgreSQL: one server, shared by any number of processes."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

import asyncpg
from yarl import URL

from billing.records.engine import Claimed, Reader

ERRORS = OSError, asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError
POOL_SIZE = 10
CONNECT_SECONDS = 10
STATEMENT_SECONDS = 60
RECLAIM_SECONDS = 1

_WRITING, _MIGRATING, _CLAIMING, _SERVING = range(0x646B00, 0x646B04)
"""The keys of our advisory locks."""
TAKE_TURN = f"SELECT pg_advisory_xact_lock({_WRITING})"
_OTHER_TEAMS = f"""
    SELECT count(*) FROM pg_locks JOIN pg_database ON database = pg_database.oid
    WHERE datname = current_database() AND locktype = 'advisory' AND classid = {_SERVING} AND objid <> $1
"""
_KEEPALIVE = {"tcp_keepalives_idle": "10", "tcp_keepalives_interval": "5", "tcp_keepalives_count": "3"}
"""Without these, the locks of a machine that has lost power are held for two hours."""
_FROZEN = {"idle_in_transaction_session_timeout": "30s"}
"""A process that freezes in a transaction would otherwise keep every other from writing."""


class Postgres:
    references = """
        SELECT child.relname AS child, parent.relname AS parent FROM pg_class child
        LEFT JOIN pg_constraint ON conrelid = child.oid AND contype = 'f'
        LEFT JOIN pg_class parent ON parent.oid = confrelid
        WHERE child.relkind = 'r' AND child.relnamespace = to_regnamespace(quote_ident(current_schema()))
    """

    def __init__(self, url: str) -> None:
        parts = URL(url)
        self._address = {
            "host": parts.host,
            "port": parts.port or 5432,
            "user": parts.user,
            "password": parts.password,
            "database": parts.name,
            "ssl": parts.query.get("sslmode"),
            "timeout": CONNECT_SECONDS,
        }

    def connection(self, *, patient: bool) -> dict[str, Any]:
        pool = {
            "maxsize": POOL_SIZE,
            "init": _accept_any_text,
            "reset": _leave_as_it_is,
            "command_timeout": None if patient else STATEMENT_SECONDS,
            "server_settings": _KEEPALIVE if patient else _KEEPALIVE | _FROZEN,
        }
        return {"engine": "tortoise.backends.asyncpg", "credentials": self._address | pool}

    def exists(self) -> bool:
        return True

    @asynccontextmanager
    async def reading(self) -> AsyncIterator[Reader]:
        async with self._session() as session, session.transaction(isolation="repeatable_read", readonly=True):
            yield partial(session.cursor, prefetch=1000)

    @asynccontextmanager
    async def migrating(self) -> AsyncIterator[None]:
        async with self._session() as session:
            await session.execute(f"SELECT pg_advisory_lock({_MIGRATING})")
            yield

    @asynccontextmanager
    async def claimed(self, team: int | None) -> AsyncIterator[None]:
        key = secrets.randbits(31) if team is None else team % 2**31
        async with self._session() as session:
            await _claim(session, key)
            keeping = asyncio.create_task(self._keep_claim(session, key))
            try:
                yield
            finally:
                keeping.cancel()
                await asyncio.wait([keeping])

    def continuing(self, table: str, after: int) -> list[str]:
        return [f"""SELECT setval(pg_get_serial_sequence('"{table}"', 'id'), {after + 1}, false)"""]

    async def _keep_claim(self, first: asyncpg.Connection, key: int) -> None:
        """A restart of the server forgets every lock."""
        await _closing_of(first)
        while True:
            with suppress(Claimed, *ERRORS):
                async with self._session() as session:
                    await _claim(session, key)
                    await _closing_of(session)
            await asyncio.sleep(RECLAIM_SECONDS)

    @asynccontextmanager
    async def _session(self) -> AsyncIterator[asyncpg.Connection]:
        session = await asyncpg.connect(**self._address, server_settings=_KEEPALIVE)
        try:
            yield session
        finally:
            with suppress(*ERRORS):
                await session.close(timeout=CONNECT_SECONDS)


async def _claim(session: asyncpg.Connection, key: int) -> None:
    async with session.transaction():
        await session.execute(f"SELECT pg_advisory_xact_lock({_CLAIMING})")
        if await session.fetchval(_OTHER_TEAMS, key):
            raise Claimed
        await session.execute(f"SELECT pg_advisory_lock_shared({_SERVING}, $1)", key)


async def _closing_of(session: asyncpg.Connection) -> None:
    closed = asyncio.Event()
    session.add_termination_listener(lambda _: closed.set())
    if not session.is_closed():
        await closed.wait()


async def _accept_any_text(session: asyncpg.Connection) -> None:
    """PostgreSQL refuses a NUL, which anyone can put in a name or an address, and which SQLite takes."""

    def encode(text: str) -> bytes:
        return text.replace("\0", "\N{REPLACEMENT CHARACTER}").encode()

    for kind in ("text", "varchar"):
        await session.set_type_codec(kind, schema="pg_catalog", encoder=encode, decoder=bytes.decode, format="binary")


async def _leave_as_it_is(_: asyncpg.Connection) -> None:
    """Pooled sessions keep no state, and asyncpg's own reset would double the round trips."""
