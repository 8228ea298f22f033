"""The backup file: gzipped lines of JSON. A header, then batches of rows, then the word "end"."""

import gzip
import json
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from billing.records.values import from_json, to_json

FORMAT, VERSION = "doorkeep backup", 1
_LONGEST_HEADER = 100_000
_FOREIGN = "it is not a Doorkeep backup"
NEWER = "it was made by a newer Doorkeep, so upgrade this one first"


class BadBackup(Exception):
    """The message is the cause."""


@dataclass(frozen=True)
class Header:
    made_at: datetime
    migrations: list[str]


@dataclass(frozen=True)
class Batch:
    table: str
    columns: list[str]
    rows: list[list[Any]]


@contextmanager
def writing(path: Path, header: Header) -> Iterator[Callable[[Batch], None]]:
    """The file is readable by its owner alone, and has its name only once it is whole and on the disk."""
    with TemporaryDirectory(dir=path.parent, prefix=".unfinished-") as folder:
        draft = Path(folder, path.name)
        draft.touch(mode=0o600)
        with gzip.open(draft, "wt", compresslevel=3, encoding="ascii") as lines:
            print(json.dumps({"format": FORMAT, "version": VERSION, **to_json(header)}), file=lines)
            yield lambda batch: print(json.dumps(vars(batch), default=str), file=lines)
            print(json.dumps("end"), file=lines)
        _sync(draft)
        draft.replace(path)
    _sync(path.parent)


def header_of(path: Path) -> Header:
    with _opened(path) as lines:
        try:
            first = json.loads(lines.readline(_LONGEST_HEADER))
        except (gzip.BadGzipFile, ValueError, RecursionError):
            raise BadBackup(_FOREIGN) from None
        match first:
            case {"format": name, "version": int(version)} if name == FORMAT:
                if version > VERSION:
                    raise BadBackup(NEWER)
                return from_json(Header, first)
        raise BadBackup(_FOREIGN)


def batches_in(path: Path) -> Iterator[Batch]:
    """gzip's checksum comes last, so nothing that this gives can be trusted until it has ended."""
    with _opened(path) as lines:
        lines.readline()
        for line in lines:
            if (entry := json.loads(line)) != "end":
                yield from_json(Batch, entry)
            elif not lines.read(1):
                return
        raise EOFError


@contextmanager
def _opened(path: Path) -> Iterator[gzip.GzipFile]:
    try:
        with gzip.open(path) as lines:
            yield lines
    except EOFError:
        raise BadBackup("it is cut short") from None
    except (gzip.BadGzipFile, zlib.error, ValueError):
        raise BadBackup("it is damaged") from None
    except OSError as error:
        raise BadBackup(f"it cannot be read ({error.strerror})") from None


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
