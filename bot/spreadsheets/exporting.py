"""Writing an export to a folder."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryFile

from billing import creators
from billing.figures.export import MEMBERS, PAYMENTS, Sheet, sheets_of
from billing.figures.spreadsheet import Separator
from billing.records import database, walls
from bot import data
from bot.errors import BadSettings, Failed, why
from bot.files import written_whole
from bot.settings import DataSettings
from bot.spreadsheets.choosing import chosen_creator


async def write(
    settings: DataSettings, folder: Path, separator: Separator, *, replace: bool, creator_id: int | None = None
) -> dict[Path, int]:
    """Gives each file's number of rows. A file appears only once it is whole."""
    await data.insist_on_database(settings)
    paths = [folder / f"{sheet.name}.csv" for sheet in (MEMBERS, PAYMENTS)]
    _make_way(folder, paths, replace)
    async with data.opened(settings):
        try:
            with walls.within(await chosen_creator(creator_id)):
                sheets = zip(paths, sheets_of(await creators.in_hand()), strict=True)
                return {path: await _write(sheet, path, separator) for path, sheet in sheets}
        except database.ERRORS as error:
            raise Failed(f"The export failed: {why(error)}.") from None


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
    with written_whole(path) as file:
        file.write(sheet.heading(separator))
        async for page in sheet.pages(separator):
            file.write(page.content)
            rows += page.rows
    return rows
