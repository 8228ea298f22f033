"""The folder that keeps the newest daily backups. Installations can share one, so each prunes only its own series."""

import os
import shutil
from datetime import datetime
from pathlib import Path

FILES_KEPT = 14


def file_name(series: str, now: datetime) -> str:
    return f"{series}-{now:%Y-%m-%d}.sealed"


def keep(sealed: Path, series: str, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    kept = _copy_whole(sealed, draft=folder / f".{series}.unfinished")
    for old in sorted(set(folder.glob(f"{series}-????-??-??.sealed")) - {kept})[: 1 - FILES_KEPT]:
        old.unlink(missing_ok=True)
    return kept


def _copy_whole(file: Path, *, draft: Path) -> Path:
    """Whatever syncs the folder may read it, and never sees part of it under its name."""
    try:
        with draft.open("wb") as copy, file.open("rb") as original:
            shutil.copyfileobj(original, copy)
            copy.flush()
            os.fsync(copy.fileno())
        return draft.replace(draft.with_name(file.name))
    finally:
        draft.unlink(missing_ok=True)
