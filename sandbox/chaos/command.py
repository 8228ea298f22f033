"""Many runs, on several processes, and what is printed about them."""

import argparse
import gc
import json
import multiprocessing
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from rich.console import Console
from rich.progress import track

from sandbox.chaos.run import DAYS, Report, empty_database, simulate


def main(argv: Sequence[str] | None = None) -> int:
    asked = _parser().parse_args(argv)
    seeds = range(asked.seed, asked.seed + asked.runs)
    with empty_database() as template:
        coming = _reports(partial(simulate, template, asked.days), seeds, min(asked.jobs, asked.runs))
        reports = list(track(coming, "Running", total=asked.runs, console=Console(stderr=True)))
    print(_as_json(reports) if asked.json else _as_text(reports, asked.days, with_timelines=asked.timeline))
    return 1 if any(report.violations for report in reports) else 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m sandbox.chaos", description="Check Doorkeep's promises under faults.")
    parser.add_argument("--runs", type=_at_least(1), default=10, help="how many (default: %(default)s)")
    parser.add_argument(
        "--seed", type=_at_least(0), default=1, help="of the first run; each further run takes the next"
    )
    parser.add_argument("--days", type=_at_least(1), default=DAYS, help="of faults in each run (default: %(default)s)")
    parser.add_argument(
        "--jobs", type=_at_least(1), default=os.cpu_count() or 1, help="processes (default: one a core)"
    )
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print one JSON document")
    output.add_argument("--timeline", action="store_true", help="print all that happened in each run")
    return parser


def _at_least(least: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be {least} or more")
        return int(text)

    return number


def _reports(run: Callable[[int], Report], seeds: range, jobs: int) -> Iterator[Report]:
    if jobs == 1:
        _set_imports_aside()
        yield from map(run, seeds)
        return
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _set_imports_aside) as pool:
        yield from pool.map(run, seeds)


def _set_imports_aside() -> None:
    """They are most of the heap, and the collector would walk them again and again."""
    gc.freeze()
    gc.set_threshold(50_000)


def _as_json(reports: list[Report]) -> str:
    faults = sum(report.faults.total() for report in reports)
    violations = [{"seed": report.seed, **vars(violation)} for report in reports for violation in report.violations]
    return json.dumps({"runs": len(reports), "faults": faults, "violations": violations})


def _as_text(reports: list[Report], length_days: int, *, with_timelines: bool) -> str:
    faults = sum((report.faults for report in reports), Counter[str]())
    if with_timelines:
        lines = [line for report in reports for line in (f"Seed {report.seed}", *report.timeline, "")]
    else:
        lines = [f"{count:>7}  {kind}" for kind, count in sorted(faults.items())]
    failed = [report for report in reports if report.violations]
    for report in failed:
        lines += [f"Seed {report.seed} broke {each.promise}: {each.what}" for each in report.violations]
        lines.append(f"  python -m sandbox.chaos --runs 1 --seed {report.seed} --days {length_days} --timeline")
    return "\n".join([*lines, f"Runs: {len(reports)}. Faults: {faults.total()}. Runs with a violation: {len(failed)}."])
