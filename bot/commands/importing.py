"""`doorkeep import`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from bot.commands.answering import WRONG_CALL, ForCreator, configured, explaining, fail, finish


def import_(
    file: Annotated[Path, typer.Argument(help="A CSV file with the columns telegram_id and paid_until.")],
    check: Annotated[bool, typer.Option("--check", help="Only read the file. It needs no settings.")] = False,
    offer: Annotated[str | None, typer.Option(metavar="NAME", help="For rows that name none: name or code.")] = None,
    creator: ForCreator = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Import without asking.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON document, and ask nothing.")] = False,
) -> None:
    """Bring in a list of members, after a preview. Doorkeep can go on serving."""
    from bot.spreadsheets import checking

    try:
        reading = checking.read_file(file)
    except OSError as error:
        fail(WRONG_CALL, f"{file} cannot be read: {error.strerror}.", as_json)
    if check:
        print(json.dumps(checking.document(reading)) if as_json else checking.in_words(reading))
        finish(found=bool(reading.problems))
    settings = configured(as_json)

    from bot.spreadsheets import importing

    with explaining(as_json):
        finish(found=importing.run(settings, reading, creator, offer, yes=yes, as_json=as_json))
