"""What `doorkeep backup` and `doorkeep restore` share with the daily backup: its record, and its encryption."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from billing.operations import backup_log
from billing.records import database, dumping, migrating
from billing.records.archive import BadBackup
from bot import data, sealing
from bot.keys import KEY_FILE
from bot.settings import BadSettings, DataSettings

_FIND_KEY = f"Set SECRET_KEY to the old installation's, from its .env or from the file {KEY_FILE} in its DATA_DIR"


async def note_made(settings: DataSettings, now: datetime) -> None:
    """Taking a backup never migrates a database, and one that cannot be written to is the more worth copying."""
    with suppress(BadSettings, *database.ERRORS):
        if set(await dumping.applied_migrations(database.engine_for(settings.database))) == migrating.known():
            async with data.opened(settings):
                await backup_log.note_by_hand(now)


@contextmanager
def readable(settings: DataSettings, path: Path) -> Iterator[Path]:
    """The backup itself, or a private copy that is decrypted."""
    if not sealing.is_sealed(path):
        yield path
        return
    if (key := data.existing_secret_key(settings)) is None:
        raise BadBackup(f"it is encrypted, and there is no key here. {_FIND_KEY}")
    with TemporaryDirectory(dir=settings.data_dir if settings.data_dir.is_dir() else None) as private:
        try:
            sealing.unseal(path, plain := Path(private, "plain"), key)
        except sealing.WrongKey:
            tried = "SECRET_KEY" if settings.secret_key else f"the key in DATA_DIR/{KEY_FILE}"
            raise BadBackup(f"{tried} is not the key that it was encrypted with. {_FIND_KEY}") from None
        yield plain
