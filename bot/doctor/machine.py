"""The database, the disk and the last backup."""

import os
import shutil
from datetime import timedelta
from pathlib import Path

from billing.doctor.findings import Sign, Symptom, sign
from billing.operations.installation import SILENCE
from bot.doctor.patient import Patient
from bot.settings import Settings

MEGABYTE = 1_000_000
LEAST_FREE = 500 * MEGABYTE
"""Beyond the size of the database, which a backup or a snapshot may take again."""
OLDEST_BACKUP = timedelta(days=2)


async def database(patient: Patient) -> list[Sign]:
    records = patient.records
    if records.live != patient.settings.live:
        return [sign(Symptom.TEST_KEY_LIVE_DATA if records.live else Symptom.LIVE_KEY_TEST_DATA)]
    if records.alive_at < patient.clock.now() - SILENCE:
        return [sign(Symptom.NOT_SERVING, at=records.alive_at)]
    return [sign(Symptom.DATABASE_IN_USE)]


async def disk(patient: Patient) -> list[Sign]:
    return [_room(patient.settings)]


async def backup(patient: Patient) -> list[Sign]:
    made_at = patient.records.backed_up_at
    if made_at is None:
        return [sign(Symptom.NEVER_BACKED_UP if patient.records.has_offers else Symptom.NOTHING_TO_BACK_UP)]
    return [
        sign(Symptom.BACKUP_OLD if patient.clock.now() - made_at > OLDEST_BACKUP else Symptom.BACKED_UP, at=made_at)
    ]


def _room(settings: Settings) -> Sign:
    files = [Path(settings.database.removeprefix("sqlite://").partition("?")[0])] if settings.on_sqlite else []
    folders = [_nearest(folder) for folder in (settings.data_dir, *(file.parent for file in files))]
    if closed := [each for each in folders if not (os.path.isdir(each) and os.access(each, os.W_OK | os.X_OK))]:  # noqa: PTH112
        return sign(Symptom.DISK_READ_ONLY, folder=str(closed[0]))
    free = min(shutil.disk_usage(folder).free for folder in folders)
    needed = LEAST_FREE + sum(file.stat().st_size for file in files if file.exists())
    if free < needed:
        return sign(Symptom.DISK_FULL, free=free // MEGABYTE, needed=needed // MEGABYTE)
    return sign(Symptom.DISK_ROOMY, free=free // MEGABYTE)


def _nearest(folder: Path) -> Path:
    """Itself or, if it has yet to be made, where it will be. `Path.exists` raises inside a folder that is closed."""
    folder = folder.absolute()
    return next(each for each in (folder, *folder.parents) if os.path.exists(each))  # noqa: PTH110
