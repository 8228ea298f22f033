"""`doorkeep export`."""

import asyncio
import json
from pathlib import Path
from typing import Annotated

import typer

from billing.figures.spreadsheet import Separator
from bot.commands.answering import AsJson, ForCreator, configured_for_data, explaining


def export(
    folder: Annotated[Path, typer.Argument(help="Where to write members.csv and payments.csv.")] = Path(),
    separator: Annotated[
        Separator, typer.Option(case_sensitive=False, help="Semicolons suit an Excel that writes 9,99.")
    ] = Separator.COMMA,
    replace: Annotated[bool, typer.Option("--replace", help="Replace the files of an earlier export.")] = False,
    creator: ForCreator = None,
    as_json: AsJson = False,
) -> None:
    """Write the members and their payments as CSV. Doorkeep can go on serving."""
    from bot.spreadsheets import exporting

    settings = configured_for_data(as_json)
    with explaining(as_json):
        written = asyncio.run(exporting.write(settings, folder, separator, replace=replace, creator_id=creator))
    if as_json:
        print(json.dumps({path.stem: {"file": str(path), "rows": rows} for path, rows in written.items()}))
    else:
        for path, rows in written.items():
            print(f"Wrote {rows:,} {'row' if rows == 1 else 'rows'} to {path}.")
