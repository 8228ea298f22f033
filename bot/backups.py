"""Taking a backup, and starting again from one."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from billing.operations import restoring
from billing.records import database, dumping, loading, walls
from billing.records.archive import BadBackup
from bot import backup_files, data
from bot.settings import BadSettings, DataSettings


class Failed(Exception):
    """The call was right, but the disk or the database gave out."""


@dataclass(frozen=True)
class Summary:
    file: Path
    made_at: datetime
    rows: Counter[str]


@dataclass(frozen=True)
class Restored(Summary):
    revoked: restoring.Revoked


async def take(settings: DataSettings, target: str | Path, now: datetime) -> Summary:
    path = _new_file(target, now)
    engine = database.engine_for(settings.database)
    await data.insist_on_database(settings)
    try:
        rows = await dumping.dump(engine, path, now)
    except database.ERRORS as error:
        raise Failed(f"No backup was made: {data.why(error)}.") from None
    await backup_files.note_made(settings, now)
    return Summary(path, now, rows)


async def restore(settings: DataSettings, path: Path, now: datetime) -> Restored:
    try:
        with backup_files.readable(settings, path) as plain:
            return replace(await _restore(settings, plain, now), file=path)
    except BadBackup as cause:
        raise BadSettings(f"{path} cannot be restored: {cause}. Nothing was changed.") from None
    except database.ERRORS as error:
        raise Failed(f"Nothing was restored: {data.why(error)}.") from None


async def _restore(settings: DataSettings, path: Path, now: datetime) -> Restored:
    header = loading.checked(path)
    async with data.claimed(settings, None, refusal="Doorkeep is serving this database. Restore into a new one."):
        await _insist_on_empty(settings)
        async with data.opened(settings, patient=True):
            return await _load_and_hold(settings, path, header.made_at, now)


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


async def _insist_on_empty(settings: DataSettings) -> None:
    with data.in_database(settings):
        if await dumping.holds_data(database.engine_for(settings.database)):
            raise BadSettings(
                f"The database in {settings.database_setting} already holds data, and a restore replaces nothing. "
                f"Move it aside, or point {settings.database_setting} at a new one."
            )


@database.atomic
async def _load_and_hold(settings: DataSettings, path: Path, made_at: datetime, now: datetime) -> Restored:
    with walls.lifted():
        rows = await loading.load(database.engine_for(settings.database), path, now)
    await restoring.hold_for_review(now)
    return Restored(path, made_at, rows, await restoring.revoke_links(now))
