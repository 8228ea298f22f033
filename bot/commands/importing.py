"""`doorkeep import`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from bot.commands.answering import FINDING, WRONG_CALL, ForCreator, fail

app = typer.Typer()


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(help="A CSV file with the columns telegram_id and paid_until.")],
    check: Annotated[bool, typer.Option("--check", help="Only read the file. It needs no settings.")] = False,
    offer: Annotated[str | None, typer.Option(metavar="NAME", help="For rows that name none: name or code.")] = None,
    creator: ForCreator = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Import without asking.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON document, and ask nothing.")] = False,
) -> None:
    """Bring in a list of members, after a preview. Doorkeep can go on serving."""
    from bot.lists import checking

    try:
        reading = checking.read_file(file)
    except OSError as error:
        fail(WRONG_CALL, f"{file} cannot be read: {error.strerror}.", as_json)
    if check:
        print(json.dumps(checking.document(reading)) if as_json else checking.in_words(reading))
        raise typer.Exit(1 if reading.problems else 0)

    from billing.ports import TryLater
    from bot.lists import importing
    from bot.settings import BadSettings

    try:
        raise typer.Exit(importing.run(reading, creator, offer, yes=yes, as_json=as_json))
    except (BadSettings, TryLater) as problem:
        fail(WRONG_CALL if isinstance(problem, BadSettings) else FINDING, problem, as_json)
