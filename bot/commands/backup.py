"""`doorkeep backup` and `doorkeep restore`."""

from __future__ import annotations

import asyncio
import json
import sys
from collections.abc import Callable, Coroutine
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from bot.backups import Summary
    from bot.settings import DataSettings

AFTER_BACKUP = "It holds members' names and email addresses, but not SECRET_KEY or .env. Keep those separately."
AFTER_RESTORE = """\
Removals and card retries are on hold. Next:
1. Make sure that the old installation is stopped, and give this one its settings and its SECRET_KEY.
2. Run `doorkeep serve`. It reads every membership from Stripe again, and finds those who joined since the backup.
3. The bot sends the owners an alert that shows what is waiting. Read it, then lift the hold there or with /hold."""

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
app = typer.Typer()


@app.command()
def backup(
    target: Annotated[Path, typer.Argument(help="A new file, or a folder for one that is named by the time.")] = Path(),
    as_json: AsJson = False,
) -> None:
    """Copy the database into one portable file. Doorkeep can go on serving."""
    from bot import backups

    made = _run(backups.take, target, as_json)
    print(_document(made) if as_json else f"Backed up {_contents(made)} to {made.file}.\n{AFTER_BACKUP}")


@app.command()
def restore(file: Annotated[Path, typer.Argument(help="A backup or a snapshot.")], as_json: AsJson = False) -> None:
    """Load a backup into an empty database, with removals and retries on hold."""
    from bot import backups

    loaded = _run(backups.restore, file, as_json)
    said = f"Restored {_contents(loaded)}, as of {loaded.made_at:%Y-%m-%d %H:%M} UTC.\n{AFTER_RESTORE}"
    print(_document(loaded, on_hold=True) if as_json else said)


def _run(
    job: Callable[[DataSettings, Path, datetime], Coroutine[Any, Any, Summary]], path: Path, as_json: bool
) -> Summary:
    from bot import logs
    from bot.backups import Failed
    from bot.settings import BadSettings, DataSettings, read

    logs.start(secrets=[], level="WARNING")
    try:
        return asyncio.run(job(read(DataSettings), path, datetime.now(UTC)))
    except (BadSettings, Failed) as problem:
        print(problem, file=sys.stderr)
        if as_json:
            print(json.dumps({"error": str(problem)}))
        raise typer.Exit(1 if isinstance(problem, Failed) else 2) from None


def _contents(summary: Summary) -> str:
    return f"{summary.rows.total():,} rows ({summary.rows['membership']:,} of them memberships)"


def _document(summary: Summary, **more: object) -> str:
    return json.dumps({"file": str(summary.file), "made_at": summary.made_at.isoformat(), "rows": summary.rows, **more})
