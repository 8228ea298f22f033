"""What every command has in common: `--json`, its settings, the exit statuses, and how it fails."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from bot.errors import BadSettings, Failed

if TYPE_CHECKING:
    from bot.settings import DataSettings, Settings

FINDING, WRONG_CALL = 1, 2
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
ForCreator = Annotated[
    int | None, typer.Option("--creator", metavar="N", help="On a platform: that creator's, and not your own.")
]


def configured(as_json: bool = False, *, log_level: str = "WARNING") -> Settings:
    """The settings, with the log started."""
    from bot import logs
    from bot.settings import load

    try:
        settings = load()
    except BadSettings as problems:
        fail(WRONG_CALL, problems, as_json, advice="`doorkeep init` writes the settings for you.")
    logs.start(settings.secrets, log_level)
    return settings


def configured_for_data(as_json: bool) -> DataSettings:
    """The same, for a command that needs only the database."""
    from bot import logs
    from bot.settings import DataSettings, read

    logs.start(secrets=[], level="WARNING")
    with explaining(as_json):
        return read(DataSettings)


@contextmanager
def explaining(as_json: bool = False) -> Iterator[None]:
    """A failure that is no bug ends the command with its message, and no traceback."""
    from billing.ports import TryLater

    try:
        yield
    except BadSettings as problem:
        fail(WRONG_CALL, problem, as_json)
    except (Failed, TryLater) as problem:
        fail(FINDING, problem, as_json)


def finish(*, found: bool) -> NoReturn:
    raise typer.Exit(FINDING if found else 0)


def fail(status: int, problem: Exception | str, as_json: bool = False, *, advice: str = "") -> NoReturn:
    """The advice is for a person, so it stays out of the JSON."""
    print(f"{problem}\n{advice}" if advice else problem, file=sys.stderr)
    if as_json:
        print(json.dumps({"error": str(problem)}))
    raise typer.Exit(status) from None
