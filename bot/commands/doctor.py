"""`doorkeep doctor`."""

import asyncio

import typer

from bot.commands.answering import WRONG_CALL, AsJson, fail

app = typer.Typer()


@app.command()
def doctor(as_json: AsJson = False) -> None:
    """Check everything that can be silently wrong, and say how to fix it. It changes nothing."""
    from bot.settings import BadSettings, load

    try:
        settings = load()
    except BadSettings as problems:
        fail(WRONG_CALL, problems, as_json, advice="`doorkeep init` writes the settings for you.")

    from bot import logs
    from bot.doctor import examining, printing
    from bot.scheduler import SystemClock

    logs.start(settings.secrets, level="WARNING")
    findings = asyncio.run(examining.from_outside(settings, SystemClock()))
    print(printing.as_json(findings) if as_json else printing.as_text(findings))
    raise typer.Exit(1 if any(finding.severity.needs_attention for finding in findings) else 0)
