"""The `doorkeep` command."""

from importlib.metadata import version
from typing import Annotated

import typer

from bot.commands import audit, backup, demo, doctor, export, importing, init, serve, simulate

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for name, command in {
    "demo": demo.demo,
    "init": init.init,
    "serve": serve.serve,
    "doctor": doctor.doctor,
    "audit": audit.audit,
    "import": importing.import_,
    "export": export.export,
    "backup": backup.backup,
    "restore": backup.restore,
    "simulate": simulate.simulate,
}.items():
    app.command(name)(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"doorkeep {version('doorkeep')}")
        raise typer.Exit


@app.callback()
def doorkeep(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Sell private Telegram channels through Stripe, and look after the renewals that fail."""


def main() -> None:
    app()
