"""Writing an export to a folder."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import BinaryIO

from billing import creators
from billing.figures.export import MEMBERS, PAYMENTS, Sheet, sheets_of
from billing.figures.spreadsheet import Separator
from billing.records import database, walls
from bot import data
from bot.backups import Failed
from bot.settings import BadSettings, DataSettings


async def write(
    settings: DataSettings, folder: Path, separator: Separator, *, replace: bool, creator_id: int | None = None
) -> dict[Path, int]:
    """Gives each file's number of rows. A file appears only once it is whole."""
    await data.insist_on_database(settings)
    paths = [folder / f"{sheet.name}.csv" for sheet in (MEMBERS, PAYMENTS)]
    _make_way(folder, paths, replace)
    async with data.opened(settings):
        try:
            with walls.within(await data.chosen_creator(creator_id)):
                sheets = zip(paths, sheets_of(await creators.in_hand()), strict=True)
                return {path: await _write(sheet, path, separator) for path, sheet in sheets}
        except database.ERRORS as error:
            raise Failed(f"The export failed: {data.why(error)}.") from None


def _make_way(folder: Path, paths: Iterable[Path], replace: bool) -> None:
    try:
        if folder.suffix.lower() == ".csv" or folder.is_file():
            raise BadSettings(f"An export is two files, members.csv and payments.csv, so name a folder, not {folder}.")
        if not replace and (earlier := next((path for path in paths if path.exists()), None)):
            raise BadSettings(f"{earlier} already exists. Choose another folder, or add --replace.")
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise BadSettings(f"{folder} cannot be written to: {error.strerror}.") from None


async def _write(sheet: Sheet, path: Path, separator: Separator) -> int:
    rows = 0
    with _whole_or_not_at_all(path) as file:
        file.write(sheet.heading(separator))
        async for page in sheet.pages(separator):
            file.write(page.content)
            rows += page.rows
    return rows


@contextmanager
def _whole_or_not_at_all(path: Path) -> Iterator[BinaryIO]:
    with TemporaryDirectory(prefix=".doorkeep-export-", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            yield file
        draft.replace(path)
