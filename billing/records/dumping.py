"""From a database to a backup. It asks the database for its tables, so that it also works before a migration."""

from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from datetime import datetime
from graphlib import TopologicalSorter
from pathlib import Path

from billing.records import archive
from billing.records.archive import Batch, Header
from billing.records.engine import Engine, Reader

BATCH = 1000
_HISTORY = "tortoise_migrations"
_LEFT_OUT = _HISTORY, "lease"


async def dump(engine: Engine, path: Path, now: datetime) -> Counter[str]:
    """Gives the number of rows in each table."""
    counts: Counter[str] = Counter()
    async with engine.reading() as read:
        tables = await _tables(engine, read)
        with archive.writing(path, Header(now, await _migrations(read, tables))) as write:
            for table in (table for table in tables if table not in _LEFT_OUT):
                async for batch in _batches(read, table):
                    write(batch)
                    counts[table] += len(batch.rows)
    return counts


async def applied_migrations(engine: Engine) -> list[str]:
    if not engine.exists():
        return []
    async with engine.reading() as read:
        return await _migrations(read, await _tables(engine, read))


async def holds_data(engine: Engine) -> bool:
    if not engine.exists():
        return False
    async with engine.reading() as read:
        tables = [table for table in await _tables(engine, read) if table not in _LEFT_OUT]
        return bool([table for table in tables async for _ in read(f'SELECT 1 FROM "{table}" LIMIT 1')])


async def _migrations(read: Reader, tables: list[str]) -> list[str]:
    return [row["name"] async for row in read(f"SELECT name FROM {_HISTORY} ORDER BY id")] if _HISTORY in tables else []


async def _tables(engine: Engine, read: Reader) -> list[str]:
    """Each comes after those that it refers to."""
    parents: defaultdict[str, set[str]] = defaultdict(set)
    async for row in read(engine.references):
        parents[row["child"]] |= {row["parent"]} - {None, row["child"]}
    return list(TopologicalSorter(parents).static_order())


async def _batches(read: Reader, table: str) -> AsyncIterator[Batch]:
    batch = None
    async for row in read(f'SELECT * FROM "{table}" ORDER BY id'):
        batch = batch or Batch(table, list(row.keys()), [])
        batch.rows.append(list(row.values()))
        if len(batch.rows) == BATCH:
            yield batch
            batch = None
    if batch:
        yield batch
