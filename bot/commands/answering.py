"""What every command has in common: `--json`, the exit statuses, and how it fails."""

import json
import sys
from typing import Annotated, NoReturn

import typer

FINDING, WRONG_CALL = 1, 2
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
ForCreator = Annotated[
    int | None, typer.Option("--creator", metavar="N", help="On a platform: that creator's, and not your own.")
]


def fail(status: int, problem: Exception | str, as_json: bool = False, *, advice: str = "") -> NoReturn:
    """The advice is for a person, so it stays out of the JSON."""
    print(f"{problem}\n{advice}" if advice else problem, file=sys.stderr)
    if as_json:
        print(json.dumps({"error": str(problem)}))
    raise typer.Exit(status) from None
