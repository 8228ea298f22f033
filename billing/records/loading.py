"""From a backup to an empty database. Migrations only add, so an older backup's rows fit today's tables."""

from collections import Counter
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

from tortoise import fields
from tortoise.exceptions import IntegrityError

from billing.records import archive, migrating
from billing.records.archive import BadBackup, Batch, Header
from billing.records.database import atomic, insert_many, query
from billing.records.engine import Engine
from billing.records.models import Record
from billing.records.tables import children_first


def checked(path: Path) -> Header:
    """Read the whole file, so that a bad one is refused before any database is touched."""
    header = archive.header_of(path)
    if not set(header.migrations) <= migrating.known():
        raise BadBackup(archive.NEWER)
    for _ in archive.batches_in(path):
        pass
    return header


@atomic
async def load(engine: Engine, path: Path, now: datetime) -> Counter[str]:
    """Gives the number of rows in each table."""
    models = {model._meta.db_table: model for model in children_first()}
    counts: Counter[str] = Counter()
    for batch in archive.batches_in(path):
        try:
            await insert_many(batch.table, batch.columns, _typed(batch, models[batch.table]))
        except (KeyError, TypeError, ValueError, IntegrityError):
            raise BadBackup(f"its table {batch.table!r} does not fit this version of Doorkeep") from None
        counts[batch.table] += len(batch.rows)
    for table in models:
        await _skip_ids(engine, table, now)
    return counts


def _typed(batch: Batch, model: type[Record]) -> list[list[Any]]:
    readers = [_reader_for(model._meta.fields_map[column]) for column in batch.columns]
    return [
        [None if value is None else read(value) for read, value in zip(readers, row, strict=True)] for row in batch.rows
    ]


def _reader_for(field: fields.Field[Any]) -> Callable[[Any], object]:
    """JSON has no times, and SQLite no booleans."""
    if isinstance(field, fields.DatetimeField):
        return datetime.fromisoformat
    return bool if isinstance(field, fields.BooleanField) else lambda value: value


async def _skip_ids(engine: Engine, table: str, now: datetime) -> None:
    """Buttons for the rows made since the backup are still in the chats, and must name no new row.

    The file cannot say how far the ids went, nor whether it was restored before. The time in milliseconds outruns
    them, and its 13 digits fit both a button and a JavaScript number.
    """
    (row,) = await query(f'SELECT coalesce(max(id), 0) AS last FROM "{table}"')
    for statement in engine.continuing(table, max(row["last"], int(now.timestamp() * 1000))):
        await query(statement)
