"""Runs contenders over the population, in batches shared among the processor's cores."""

import os
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import product
from multiprocessing import get_context

from sandbox.simulator.baselines import stripe_alone, volta_original
from sandbox.simulator.doorkeep import POLICIES, under
from sandbox.simulator.measures import Tally
from sandbox.simulator.world.members import Member, member
from sandbox.simulator.world.renewal import Renewal
from sandbox.simulator.world.unknowns import Unknowns

BATCH = 250

CONTENDERS: dict[str, Callable[[Member], Renewal]] = {
    **{name: partial(under, policy) for name, policy in POLICIES.items()},
    "stripe_alone": stripe_alone,
    "volta_original": volta_original,
}


@dataclass(frozen=True)
class Trial:
    contender: str
    unknowns: Unknowns


Batch = tuple[Trial, range]


@dataclass(frozen=True)
class Bench:
    failures: int
    seed: int
    cores: int = os.cpu_count() or 1
    on_progress: Callable[[int, int], None] = lambda done, total: None

    def run(self, trials: Iterable[Trial]) -> dict[Trial, Tally]:
        totals = {trial: Tally() for trial in trials}
        numbers = range(self.failures)
        batches = list(product(totals, (numbers[start : start + BATCH] for start in numbers[::BATCH])))
        for done, (trial, tally) in enumerate(self._tallies(batches), start=1):
            totals[trial] += tally
            self.on_progress(done, len(batches))
        return totals

    def _tallies(self, batches: list[Batch]) -> Iterator[tuple[Trial, Tally]]:
        tally = partial(_tally, self.seed)
        if self.cores == 1 or self.failures < BATCH:
            yield from map(tally, batches)
            return
        # Spawned, since forking beside the progress bar's thread can deadlock.
        with ProcessPoolExecutor(min(self.cores, len(batches)), get_context("spawn"), _leave_ctrl_c_to_parent) as pool:
            try:
                yield from pool.map(tally, batches)
            finally:
                pool.shutdown(cancel_futures=True)


def _leave_ctrl_c_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _tally(seed: int, batch: Batch) -> tuple[Trial, Tally]:
    trial, numbers = batch
    tally = Tally()
    for number in numbers:
        tally.count(CONTENDERS[trial.contender](member(seed, number, trial.unknowns)))
    return trial, tally
