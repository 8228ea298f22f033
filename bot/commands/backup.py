"""`doorkeep backup` and `doorkeep restore`."""

from __future__ import annotations

import asyncio
import json
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.commands.answering import AsJson, configured_for_data, explaining

if TYPE_CHECKING:
    from bot.backups.taking import Summary

AFTER_BACKUP = "It holds members' names and email addresses, but not SECRET_KEY or .env. Keep those separately."
AFTER_RESTORE = """\
Removals and card retries are on hold. Next:
1. Make sure that the old installation is stopped, and give this one its settings and its SECRET_KEY.
2. Run `doorkeep serve`. It reads every membership from Stripe again, and finds those who joined since the backup.
3. Stripe knows nothing of these, so redo in the bot any that were made or undone since the backup:
   - gifts, time given and outside payments (/gift, /members, /outside)
   - bans, and cancellations with immediate effect (/members)
   - changes to the team (/team): an assistant who was removed since is back
   - offers, plans and promo codes (/offers)
   - moving in (/adopt, /import, /watch), and claims: /unclaimed has new links, and the old ones no longer work
   - erasures: that data is back, and only its owner can erase it again (/mydata)
4. Send /hold to the bot. It shows who would be removed, and has the button that lifts the hold."""
REVOKED = """\
Links that were unused then may have been used since, so they are revoked. Make new ones for whoever still needs them.
Gift links: {gift_links}. Team invitations: {invitations}."""


def backup(
    target: Annotated[str, typer.Argument(help="A new file, or a folder for one that is named by the time.")] = ".",
    as_json: AsJson = False,
) -> None:
    """Copy the database into one portable file. Doorkeep can go on serving."""
    from bot.backups import taking

    with explaining(as_json):
        made = asyncio.run(taking.take(configured_for_data(as_json), target, datetime.now(UTC)))
    print(_document(made) if as_json else f"Backed up {_contents(made)} to {made.file}.\n{AFTER_BACKUP}")


def restore(file: Annotated[Path, typer.Argument(help="A backup or a snapshot.")], as_json: AsJson = False) -> None:
    """Load a backup into an empty database. Removals and retries are then on hold."""
    from bot.backups import restoring

    with explaining(as_json):
        loaded = asyncio.run(restoring.restore(configured_for_data(as_json), file, datetime.now(UTC)))
    revoked = asdict(loaded.revoked)
    said = [
        f"Restored {_contents(loaded)}, as of {loaded.made_at:%Y-%m-%d %H:%M} UTC.",
        *([REVOKED.format(**revoked)] if any(revoked.values()) else []),
        AFTER_RESTORE,
    ]
    print(_document(loaded, on_hold=True, revoked=revoked) if as_json else "\n".join(said))


def _contents(summary: Summary) -> str:
    return f"{summary.rows.total():,} rows (memberships: {summary.rows['membership']:,})"


def _document(summary: Summary, **more: object) -> str:
    return json.dumps({"file": str(summary.file), "made_at": summary.made_at.isoformat(), "rows": summary.rows, **more})
