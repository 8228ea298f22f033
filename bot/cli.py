"""The `doorkeep` command."""

from importlib.metadata import version
from typing import Annotated

import typer

from bot.commands import audit, backup, demo, doctor, export, importing, init, serve, simulate

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(demo.demo)
app.command()(init.init)
app.command()(serve.serve)
app.command()(doctor.doctor)
app.command()(audit.audit)
app.command("import")(importing.import_)
app.command()(export.export)
app.command()(backup.backup)
app.command()(backup.restore)
app.command()(simulate.simulate)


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
