"""`doorkeep restore`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from billing.operations import restoring
from billing.records import database, dumping, loading, walls
from billing.records.archive import BadBackup
from bot import data, keys
from bot.backups import sealing
from bot.backups.taking import Summary
from bot.errors import BadSettings, Failed, why
from bot.settings import DataSettings

_FIND_KEY = f"Set SECRET_KEY to the old installation's, from its .env or from the file {keys.KEY_FILE} in its DATA_DIR"


@dataclass(frozen=True)
class Restored(Summary):
    revoked: restoring.Revoked


async def restore(settings: DataSettings, path: Path, now: datetime) -> Restored:
    try:
        with _readable(settings, path) as plain:
            return replace(await _restore(settings, plain, now), file=path)
    except BadBackup as cause:
        raise BadSettings(f"{path} cannot be restored: {cause}. Nothing was changed.") from None
    except database.ERRORS as error:
        raise Failed(f"Nothing was restored: {why(error)}.") from None


async def _restore(settings: DataSettings, path: Path, now: datetime) -> Restored:
    header = loading.checked(path)
    async with data.claimed(settings, None, refusal="Doorkeep is serving this database. Restore into a new one."):
        await _insist_on_empty(settings)
        async with data.opened(settings, patient=True):
            return await _load_and_hold(settings, path, header.made_at, now)


@contextmanager
def _readable(settings: DataSettings, path: Path) -> Iterator[Path]:
    """The backup itself, or a private copy that is decrypted."""
    if not sealing.is_sealed(path):
        yield path
        return
    if (key := keys.existing_secret_key(settings)) is None:
        raise BadBackup(f"it is encrypted, and there is no key here. {_FIND_KEY}")
    with TemporaryDirectory(dir=settings.data_dir if settings.data_dir.is_dir() else None) as private:
        try:
            sealing.unseal(path, plain := Path(private, "plain"), key)
        except sealing.WrongKey:
            tried = "SECRET_KEY" if settings.secret_key else f"the key in DATA_DIR/{keys.KEY_FILE}"
            raise BadBackup(f"{tried} is not the key that it was encrypted with. {_FIND_KEY}") from None
        yield plain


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
