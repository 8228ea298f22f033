"""What `doorkeep simulate` does."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from sandbox.simulator import arguments, report
from sandbox.simulator.sensitivity import Sensitivity, explore
from sandbox.simulator.trials import CONTENDERS, Bench, Trial
from sandbox.simulator.world.unknowns import Unknowns


def simulate(
    *, failures: int, seed: int, unreachable: str, as_json: bool, plot: Path | None, sensitivity: bool
) -> None:
    """Print the comparison, or raise `BadArgument`."""
    arguments.check_failures(failures)
    unknowns = Unknowns(unreachable=arguments.read_unreachable(unreachable))
    if plot:
        arguments.check_plot(plot)

    results = _compare(failures, seed, unknowns, sensitivity)
    print(report.as_json(results) if as_json else report.as_text(results))
    if plot:
        _draw(results, plot)


def _compare(failures: int, seed: int, unknowns: Unknowns, sensitivity: bool) -> report.Results:
    with _progress_bar("Simulating") as show:
        tallies = Bench(failures, seed, on_progress=show).run(Trial(name, unknowns) for name in CONTENDERS)
    by_name = {trial.contender: tally for trial, tally in tallies.items()}
    return report.Results(
        failures, seed, unknowns, by_name, _explore(failures, seed, unknowns) if sensitivity else None
    )


def _explore(failures: int, seed: int, unknowns: Unknowns) -> Sensitivity:
    with _progress_bar("Moving the unknowns") as show:
        return explore(Bench(failures, seed, on_progress=show), unknowns)


@contextmanager
def _progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    with Progress(console=Console(stderr=True), redirect_stdout=False) as progress:
        task = progress.add_task(label, total=None)
        yield lambda done, total: progress.update(task, completed=done, total=total)


def _draw(results: report.Results, file: Path) -> None:
    from sandbox.simulator.plot import draw

    try:
        draw(results, file)
    except OSError as error:
        raise arguments.unwritable(file, error) from None
