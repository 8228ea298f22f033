"""`doorkeep init`."""

from typing import Annotated

import typer

from billing.platform.admission import Admission
from bot.commands.answering import FINDING, explaining, fail


def init(
    platform: Annotated[
        Admission | None,
        typer.Option(case_sensitive=False, help="Who may sell here beside you. It is saved as PLATFORM."),
    ] = None,
) -> None:
    """Set Doorkeep up, or take it live. It asks for the keys, registers the Stripe webhook and writes .env."""
    from billing.ports import TryLater
    from bot.setup.interview import set_up

    with explaining():
        try:
            set_up(platform)
        except TryLater as silence:
            fail(FINDING, f"{silence}. Nothing was written. Run `doorkeep init` again.")
