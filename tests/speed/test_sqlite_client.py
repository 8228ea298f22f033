import asyncio
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from billing.records import database
from billing.records.database import atomic, query
from billing.records.models import Lease
from billing.records.sqlite_client import unflushed

NORMAL, FULL = 1, 2
HELD = {"token": "ours", "expires_at": datetime(2027, 1, 1, tzinfo=UTC)}


@pytest.fixture
def file(tmp_path, migrated):
    return shutil.copy(migrated, tmp_path)


async def test_only_what_asks_is_committed_without_a_flush(file):
    @atomic
    async def durability():
        return (await query("PRAGMA synchronous"))[0]["synchronous"]

    async with database.opened(f"sqlite://{file}"):
        with unflushed():
            assert await durability() == NORMAL
        assert await durability() == FULL


async def test_read_neither_waits_for_a_transaction_nor_sees_into_it(file):
    written, may_commit = asyncio.Event(), asyncio.Event()

    @atomic
    async def add_row():
        await Lease.create(lane="first", **HELD)
        assert await Lease.exists()
        written.set()
        await may_commit.wait()

    async with database.opened(f"sqlite://{file}"), asyncio.timeout(30):
        adding = asyncio.create_task(add_row())
        await written.wait()
        assert not await Lease.exists()

        may_commit.set()
        await adding
        assert await Lease.exists()


async def test_writing_resumes_after_another_program_has_locked_the_file(file):
    async with database.opened(f"sqlite://{file}?busy_timeout=1"), asyncio.timeout(30):
        with closing(sqlite3.connect(file)) as other_program:
            other_program.execute("BEGIN IMMEDIATE")
            with pytest.raises(database.ERRORS):
                await atomic(Lease.create)(lane="first", **HELD)

        await atomic(Lease.create)(lane="second", **HELD)
        assert [lease.lane for lease in await Lease.all()] == ["second"]
