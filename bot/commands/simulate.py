"""`doorkeep simulate`."""

from pathlib import Path
from typing import Annotated

import typer

from bot.commands.answering import WRONG_CALL, AsJson, fail


def simulate(
    failures: Annotated[int, typer.Option(metavar="N", help="How many renewals fail, up to 1,000,000.")] = 10_000,
    seed: Annotated[int, typer.Option(metavar="S", help="The same seed gives the same members.")] = 1,
    unreachable: Annotated[str, typer.Option(metavar="FRACTION", help="Members that no message reaches.")] = "15%",
    as_json: AsJson = False,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw recovery over time: png, svg or pdf.")] = None,
    sensitivity: Annotated[bool, typer.Option("--sensitivity", help="Vary the unknowns too. Takes minutes.")] = False,
) -> None:
    """Compare the recovery policies on simulated failed renewals."""
    from sandbox.simulator import command
    from sandbox.simulator.arguments import BadArgument

    try:
        command.simulate(
            failures=failures, seed=seed, unreachable=unreachable, as_json=as_json, plot=plot, sensitivity=sensitivity
        )
    except BadArgument as problem:
        fail(WRONG_CALL, problem, as_json)
