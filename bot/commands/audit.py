"""`doorkeep audit`."""

import asyncio
from typing import Annotated

import typer

from bot.commands.answering import AsJson, configured, explaining, finish


def audit(
    fix: Annotated[
        bool, typer.Option("--fix", help="Put right what the rules allow, and invite those outside.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Compare the records with Stripe and Telegram. Doorkeep can go on serving."""
    settings = configured(as_json)

    from bot.audit import printing, running
    from bot.clock import SystemClock
    from bot.terminal import progress_bar
    from bot.wiring import visiting

    async def run() -> running.Report:
        async with visiting(settings, SystemClock()) as shared:
            with progress_bar("Memberships") as progress:
                return await running.run(shared, fix=fix, progress=progress)

    with explaining(as_json):
        report = asyncio.run(run())
    print(printing.as_json(report) if as_json else printing.as_text(report))
    finish(found=bool(report.findings))
