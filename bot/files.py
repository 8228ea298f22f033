"""Writing a file that holds secrets or personal data."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

OWNER_ONLY = 0o600


@contextmanager
def written_whole(path: Path) -> Iterator[BinaryIO]:
    """Only its owner can read it, and it gets its name once all of it is on the disk."""
    with TemporaryDirectory(prefix=".doorkeep-", dir=path.parent) as private:
        draft = Path(private, path.name)
        draft.touch(mode=OWNER_ONLY)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
