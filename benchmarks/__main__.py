"""`python -m benchmarks`. It exits with 1 if a target is missed."""

import asyncio
import json
import os
import sys
import time
from collections.abc import Callable, Coroutine
from typing import Annotated, Any

import typer

from benchmarks import growth, importing, intake, platform, renewal, reporting, starting, storm
from benchmarks.figures import FULL, QUICK, Figure, Key, Sizes, Spoiled
from bot import logs

MEASURES: dict[Callable[[Sizes], Coroutine[Any, Any, list[Figure]]], tuple[Key, ...]] = {
    intake.measure: (Key.INTAKE_VS_NAIVE, Key.INTAKE_VS_BARE),
    renewal.measure: (Key.STRIPE_READS_PER_RENEWAL,),
    storm.measure: (Key.DRAIN_VS_LIMIT, Key.INVITE_P99_MS, Key.PRE_CHECKOUT_P99_MS),
    platform.measure: (Key.NEIGHBOUR_INVITE_P99_MS, Key.PLATFORM_RSS_MB),
    growth.measure: (Key.COST_GROWTH, Key.RSS_MB),
    reporting.measure: (Key.STATS_SECONDS, Key.SEARCH_SECONDS, Key.EXPORT_GROWTH_MB),
    importing.measure: (Key.CHECK_SECONDS, Key.IMPORT_SECONDS),
    starting.measure: (Key.HELP_SECONDS,),
}
_VERDICTS = {True: "met", False: "MISSED", None: ""}

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.command()
def benchmarks(
    quick: Annotated[bool, typer.Option("--quick", help="Fewer rounds, and a tenth of the members.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON document.")] = False,
    only: Annotated[list[Key] | None, typer.Option(help="Make only the run that gives this figure.")] = None,
) -> None:
    """Measure the real `doorkeep serve` between stand-ins for Stripe and Telegram."""
    logs.start(secrets=[], level="WARNING")
    began, load = time.monotonic(), os.getloadavg()[0]
    figures: list[Figure] = []
    for measure, keys in MEASURES.items():
        if not only or set(only) & set(keys):
            print(f"Measuring {' and '.join(keys)}...", file=sys.stderr)
            figures += asyncio.run(measure(QUICK if quick else FULL))
    run = {"quick": quick, "seconds": round(time.monotonic() - began), "cores": os.cpu_count(), "load_before": load}
    print(_document(figures, run) if as_json else _table(figures, run))
    raise typer.Exit(int(any(figure.met is False for figure in figures)))


def _document(figures: list[Figure], run: dict[str, Any]) -> str:
    values = {figure.key.value: round(figure.value, 3) for figure in figures}
    targets = {figure.key: {"target": figure.target, "met": figure.met} for figure in figures}
    details = {figure.key: _rounded(figure.details) for figure in figures}
    return json.dumps({**values, "targets": targets, "details": details, "run": _rounded(run)}, indent=2)


def _table(figures: list[Figure], run: dict[str, Any]) -> str:
    lines = []
    for figure in figures:
        lines.append(f"{figure.key:<26}{figure.value:>9.3f}   {figure.target or '':<8}{_VERDICTS[figure.met]}".rstrip())
        lines += [f"    {name}: {value}" for name, value in _rounded(figure.details).items()]
    return "\n".join([*lines, ", ".join(f"{name}: {value}" for name, value in _rounded(run).items())])


def _rounded(values: dict[str, Any]) -> dict[str, Any]:
    return {name: round(value, 2) if isinstance(value, float) else value for name, value in values.items()}


try:
    app(prog_name="python -m benchmarks")
except Spoiled as why:
    sys.exit(f"Nothing was measured. {why}")
