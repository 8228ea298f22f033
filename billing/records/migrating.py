"""Bringing the schema up to date: once, however many processes start together, and after a snapshot."""

import pkgutil
from collections.abc import Collection
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import structlog
from tortoise.context import TortoiseContext
from tortoise.migrations.api import migrate

from billing.records import migrations, models
from billing.records.dumping import applied_migrations, dump
from billing.records.engine import Engine

log = structlog.get_logger()


class NewerDatabase(Exception):
    """It has had a migration that this code does not know."""


class NoSnapshot(Exception):
    """It could not be written, so nothing was migrated."""


def orm_config(connection: str | dict[str, Any]) -> dict[str, Any]:
    modules = [
        f"{models.__name__}.{each.name}" for each in pkgutil.iter_modules(models.__path__) if each.name != "base"
    ]
    app = {"models": modules, "migrations": migrations.__name__}
    return {"connections": {"default": connection}, "apps": {"billing": app}}


def known() -> set[str]:
    return {module.name for module in pkgutil.iter_modules(migrations.__path__)}


async def bring_up_to_date(engine: Engine, snapshots: Path | None) -> None:
    async with engine.migrating():
        applied = await applied_migrations(engine)
        if not _is_behind(applied):
            return
        if applied and snapshots:
            await _take_snapshot(engine, snapshots)
        # Migrating leaves the ORM's context unusable, so it gets one of its own.
        async with TortoiseContext():
            await migrate(config=orm_config(engine.connection(patient=True)))


def _is_behind(applied: Collection[str]) -> bool:
    if unknown := set(applied) - known():
        raise NewerDatabase(max(unknown))
    return set(applied) != known()


async def _take_snapshot(engine: Engine, folder: Path) -> None:
    now = datetime.now(UTC)
    path = folder / f"before-{max(known())}-{now:%Y%m%d-%H%M%S}.backup"
    try:
        await dump(engine, path, now)
    except OSError as error:
        raise NoSnapshot(error.strerror) from error
    log.info("took a snapshot before migrating", file=str(path))
