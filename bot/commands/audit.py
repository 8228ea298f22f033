"""`doorkeep audit`."""

from __future__ import annotations

import asyncio
import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from bot.commands.answering import FINDING, WRONG_CALL, AsJson, fail

if TYPE_CHECKING:
    from bot.auditing import Report
    from bot.settings import Settings

HEADINGS = {
    "pays_but_outside": "Pays, but is outside",
    "inside_but_unpaid": "Is inside, but does not pay",
    "charged_twice": "Is charged twice",
    "record_differs": "Our record differs from Stripe",
    "unknown_subscription": "Is in Stripe, but not in our records",
    "unreadable": "Could not be checked",
}
app = typer.Typer()


@app.command()
def audit(
    fix: Annotated[
        bool, typer.Option("--fix", help="Put right what the rules allow, and invite those outside.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Compare the records with Stripe and Telegram. Doorkeep can go on serving."""
    from billing.ports import TryLater
    from bot import logs
    from bot.settings import BadSettings, load

    try:
        settings = load()
        logs.start(settings.secrets, level="WARNING")
        report = asyncio.run(_with_progress(settings, fix))
    except (BadSettings, TryLater) as problem:
        fail(WRONG_CALL if isinstance(problem, BadSettings) else FINDING, problem, as_json)
    print(json.dumps(asdict(report)) if as_json else _in_words(report))
    raise typer.Exit(1 if report.findings else 0)


async def _with_progress(settings: Settings, fix: bool) -> Report:
    from rich.console import Console
    from rich.progress import Progress

    from bot import auditing
    from bot.scheduler import SystemClock
    from bot.wiring import visiting

    async with visiting(settings, SystemClock()) as shared:
        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("Memberships", total=None)
            return await auditing.run(
                shared, fix=fix, progress=lambda done, total: bar.update(task, completed=done, total=total)
            )


def _in_words(report: Report) -> str:
    lines = []
    for problem, heading in HEADINGS.items():
        if found := [finding for finding in report.findings if finding.problem == problem]:
            # A name is whatever its owner typed, so it is quoted, control characters and all.
            each = (f"  {f.name!r} ({f.telegram_id or 'on the web'}) in {f.where!r}: {f.detail}" for f in found)
            lines += [heading, *each, ""]
    counts = f"Memberships checked: {report.checked}. Findings: {len(report.findings)}. Fixed: {len(report.fixed)}."
    return "\n".join([*lines, counts])
