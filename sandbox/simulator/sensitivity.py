"""How weave's gain over Stripe alone moves with the unknowns, and how much of it the messages earn."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from sandbox.simulator.trials import Bench, Trial
from sandbox.simulator.world.unknowns import RANGES, Unknowns

_ABOUT_MESSAGES = ("acts_on_first", "interest_kept", "delay_days", "has_another_card")


@dataclass(frozen=True)
class Gain:
    """Fractions of all failures. The retries earn what weave still gains when no message is delivered."""

    stripe_alone: float
    retries: float
    messages: float

    @property
    def total(self) -> float:
        return self.retries + self.messages


@dataclass(frozen=True)
class Sensitivity:
    assumed: Gain
    one_at_a_time: dict[str, dict[float, Gain]]
    all_worst: Gain
    all_best: Gain

    def span(self, part: str) -> tuple[float, float]:
        gains = [self.assumed, *(gain for ends in self.one_at_a_time.values() for gain in ends.values())]
        values = [getattr(gain, part) for gain in gains]
        return min(values), max(values)


def explore(bench: Bench, assumed: Unknowns) -> Sensitivity:
    moved = {(name, end): replace(assumed, **{name: end}) for name, ends in RANGES.items() for end in ends}
    gains = _gains(bench, [assumed, *moved.values()])
    one_at_a_time = {name: {end: gains[moved[name, end]] for end in ends} for name, ends in RANGES.items()}
    worst, best = _corner(one_at_a_time, min), _corner(one_at_a_time, max)
    corners = _gains(bench, [worst, best])
    return Sensitivity(gains[assumed], one_at_a_time, corners[worst], corners[best])


def _corner(one_at_a_time: dict[str, dict[float, Gain]], pick: Callable[..., tuple[float, float]]) -> Unknowns:
    picked = {name: pick((gain.total, end) for end, gain in ends.items()) for name, ends in one_at_a_time.items()}
    return Unknowns(**{name: end for name, (_, end) in picked.items()})


def _gains(bench: Bench, worlds: Iterable[Unknowns]) -> dict[Unknowns, Gain]:
    trials = {
        world: (Trial("stripe_alone", _silent(world)), Trial("weave", _silent(world)), Trial("weave", world))
        for world in worlds
    }
    tallies = bench.run(trial for three in trials.values() for trial in three)
    return {world: _split(*(tallies[trial].recovered for trial in three)) for world, three in trials.items()}


def _silent(world: Unknowns) -> Unknowns:
    """Worlds that differ only in how people answer messages become equal here, and so are run once."""
    return replace(world, unreachable=1.0, **{name: getattr(Unknowns, name) for name in _ABOUT_MESSAGES})


def _split(alone: float, silent: float, whole: float) -> Gain:
    return Gain(stripe_alone=alone, retries=silent - alone, messages=whole - silent)
