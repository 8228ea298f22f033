"""`doorkeep export`."""

import asyncio
import json
from pathlib import Path
from typing import Annotated

import typer

from billing.figures.spreadsheet import Separator
from bot.commands.answering import FINDING, WRONG_CALL, AsJson, ForCreator, fail

app = typer.Typer()


@app.command()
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
    from bot import exports, logs
    from bot.backups import Failed
    from bot.settings import BadSettings, DataSettings, read

    logs.start(secrets=[], level="WARNING")
    try:
        written = asyncio.run(exports.write(read(DataSettings), folder, separator, replace=replace, creator_id=creator))
    except (BadSettings, Failed) as problem:
        fail(FINDING if isinstance(problem, Failed) else WRONG_CALL, problem, as_json)
    if as_json:
        print(json.dumps({path.stem: {"file": str(path), "rows": rows} for path, rows in written.items()}))
    else:
        print(
            *(f"Wrote {rows:,} {'row' if rows == 1 else 'rows'} to {path}." for path, rows in written.items()), sep="\n"
        )
