"""`doorkeep backup`."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from billing.operations import backup_log
from billing.records import database, dumping, migrating
from bot import data
from bot.errors import BadSettings, Failed, why
from bot.settings import DataSettings


@dataclass(frozen=True)
class Summary:
    file: Path
    made_at: datetime
    rows: Counter[str]


async def take(settings: DataSettings, target: str | Path, now: datetime) -> Summary:
    path = _new_file(target, now)
    engine = database.engine_for(settings.database)
    await data.insist_on_database(settings)
    try:
        rows = await dumping.dump(engine, path, now)
    except database.ERRORS as error:
        raise Failed(f"No backup was made: {why(error)}.") from None
    await _note_made(settings, now)
    return Summary(path, now, rows)


def _new_file(target: str | Path, now: datetime) -> Path:
    path = Path(target)
    try:
        if str(target).endswith("/") or path.is_dir():
            path /= f"doorkeep-{now:%Y%m%d-%H%M%S}.backup"
        if path.exists():
            raise BadSettings(f"{path} already exists, and a backup replaces nothing. Choose another name.")
        if not path.parent.is_dir():
            raise BadSettings(f"There is no folder {path.parent}.")
    except OSError as error:
        raise BadSettings(f"{target} cannot be written to: {error.strerror}.") from None
    return path


async def _note_made(settings: DataSettings, now: datetime) -> None:
    """Taking a backup never migrates a database, and one that cannot be written to is the more worth copying."""
    with suppress(BadSettings, *database.ERRORS):
        if set(await dumping.applied_migrations(database.engine_for(settings.database))) == migrating.known():
            async with data.opened(settings):
                await backup_log.note_by_hand(now)
