"""The `doorkeep` command. Each command imports what it needs, since aiogram alone takes seconds to load."""

import asyncio
import signal
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from billing.platform.admission import Admission
from bot.commands import audit, backup, doctor, export, importing
from bot.commands.answering import FINDING, WRONG_CALL, AsJson, fail

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.add_typer(audit.app)
app.add_typer(backup.app)
app.add_typer(doctor.app)
app.add_typer(export.app)
app.add_typer(importing.app)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"doorkeep {version('doorkeep')}")
        raise typer.Exit


@app.callback()
def doorkeep(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Sell private Telegram channels through Stripe, and look after the renewals that fail."""


@app.command()
def demo(
    tour: Annotated[bool, typer.Option("--tour", help="Play the story in the terminal, checking each step.")] = False,
    platform: Annotated[bool, typer.Option("--platform", help="With --tour: the story of two creators.")] = False,
    stars: Annotated[bool, typer.Option("--stars", help="With --tour: buying in Stars, and on the web.")] = False,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="The page's port, or else 8000. 0 picks one.")
    ] = None,
) -> None:
    """Try Doorkeep on stand-ins for Telegram and Stripe, with no account and no key."""
    if platform and stars:
        fail(WRONG_CALL, "Those are two tours. Run `doorkeep demo --tour` with either --platform or --stars.")
    if tour and port is not None:
        fail(WRONG_CALL, "A tour plays in the terminal, and has no port. Leave out --port, or --tour for the page.")
    if stars and not tour:
        fail(WRONG_CALL, "The page offers Stars with no flag. For their tour, run `doorkeep demo --tour --stars`.")
    if platform and not tour:
        fail(WRONG_CALL, "The page shows one creator. To see a platform, run `doorkeep demo --tour --platform`.")

    from bot import logs
    from sandbox.demo import serve
    from sandbox.loopback import reserve
    from sandbox.tour import play

    logs.start(secrets=[], level="WARNING")
    if tour:
        raise typer.Exit(0 if asyncio.run(play("platform" if platform else "stars" if stars else "cards")) else FINDING)
    port = 8000 if port is None else port
    try:
        reserved = reserve(port)
    except OSError as error:
        fail(WRONG_CALL, f"Port {port} cannot be used: {error.strerror}. Choose another with --port.")
    asyncio.run(serve(reserved))


@app.command()
def init(
    platform: Annotated[
        Admission | None,
        typer.Option(case_sensitive=False, help="Who may sell here beside you. It is saved as PLATFORM."),
    ] = None,
) -> None:
    """Ask for the token and keys, check them, register the Stripe webhook and write .env. Rerun it to go live."""
    from billing.ports import TryLater
    from bot.settings import BadSettings
    from bot.setup.interview import set_up
    from bot.setup.questions import Unfinished

    try:
        set_up(platform)
    except BadSettings as problems:
        fail(WRONG_CALL, str(problems))
    except Unfinished as problem:
        fail(FINDING, str(problem))
    except TryLater as silence:
        fail(FINDING, f"{silence}. Nothing was written. Run `doorkeep init` again.")


@app.command()
def simulate(
    failures: Annotated[int, typer.Option(metavar="N", help="How many renewals fail, up to 1,000,000.")] = 10_000,
    seed: Annotated[int, typer.Option(metavar="S", help="The same seed gives the same members.")] = 1,
    unreachable: Annotated[str, typer.Option(metavar="FRACTION", help="Members that no message reaches.")] = "15%",
    as_json: AsJson = False,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw recovery over time: png, svg or pdf.")] = None,
    sensitivity: Annotated[bool, typer.Option("--sensitivity", help="Vary the unknowns too. Takes minutes.")] = False,
) -> None:
    """Compare the recovery policies on one simulated population of failed renewals."""
    from sandbox.simulator import command
    from sandbox.simulator.arguments import BadArgument

    try:
        command.simulate(
            failures=failures, seed=seed, unreachable=unreachable, as_json=as_json, plot=plot, sensitivity=sensitivity
        )
    except BadArgument as problem:
        fail(WRONG_CALL, str(problem))


@app.command()
def serve() -> None:
    """Run the bot, its pages and its webhooks, with the settings in the environment or .env."""
    # Loading takes seconds, and a container's first process ignores a signal for which it has no handler.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())

    from bot.settings import BadSettings, load

    try:
        settings = load()
    except BadSettings as problems:
        fail(WRONG_CALL, f"{problems}\n`doorkeep init` writes the settings for you.")

    from billing.ports import TryLater
    from bot import logs
    from bot.serve import serve
    from bot.telegram.client import REFUSALS

    logs.start(settings.secrets)
    try:
        asyncio.run(serve(settings))
    except BadSettings as problems:
        fail(WRONG_CALL, str(problems))
    except REFUSALS as refusal:
        fail(WRONG_CALL, f"Telegram refused to set the bot up, so check PUBLIC_URL. {refusal.message}")
    except TryLater as silence:
        fail(FINDING, f"Could not start: {silence}.")


def main() -> None:
    app()
