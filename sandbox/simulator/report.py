"""The results, as tables for a person or as one JSON document."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

from sandbox.simulator.measures import Tally
from sandbox.simulator.sensitivity import Gain, Sensitivity
from sandbox.simulator.world.unknowns import Unknowns

_PARTS = ("total", "retries", "messages")
_COLUMNS = {
    "recovered": ("", "Recovered", "{:.1%}"),
    "attempts_per_failure": ("Attempts", "per failure", "{:.2f}"),
    "hard_decline_retries": ("Hard-decline", "retries", "{:,}"),
    "collisions": ("", "Collisions", "{:,}"),
    "unpaid_access_days": ("Unpaid", "days in", "{:.1f}"),
    "removed_unwarned": ("Removed", "unwarned", "{:,}"),
}


@dataclass(frozen=True)
class Results:
    failures: int
    seed: int
    unknowns: Unknowns
    tallies: dict[str, Tally]
    sensitivity: Sensitivity | None

    @property
    def caption(self) -> str:
        unreachable = f"{self.unknowns.unreachable * 100:g}% of members unreachable"
        return f"Simulated, not measured. Failed renewals: {self.failures:,}; seed {self.seed}; {unreachable}."


def as_json(results: Results) -> str:
    document = {
        "policies": {name: tally.figures() for name, tally in results.tallies.items()},
        "simulated": True,
        "failures": results.failures,
        "seed": results.seed,
        "unknowns": asdict(results.unknowns),
        "messages_per_failure": {name: round(t.messages / t.failures, 3) for name, t in results.tallies.items()},
    }
    if results.sensitivity:
        document["sensitivity"] = _sensitivity_json(results.sensitivity)
    return json.dumps(document, indent=2)


def _sensitivity_json(found: Sensitivity) -> dict[str, object]:
    return {
        "assumed": _gain_json(found.assumed),
        "range": {part: [round(end, 4) for end in found.span(part)] for part in _PARTS},
        "all_worst": _gain_json(found.all_worst),
        "all_best": _gain_json(found.all_best),
        "one_at_a_time": [
            {"unknown": name, "value": value, **_gain_json(gain)}
            for name, ends in found.one_at_a_time.items()
            for value, gain in ends.items()
        ],
    }


def _gain_json(gain: Gain) -> dict[str, float]:
    return {part: round(getattr(gain, part), 4) for part in ("stripe_alone", *_PARTS)}


def as_text(results: Results) -> str:
    paragraphs = [results.caption, _aligned(list(_policy_rows(results.tallies)))]
    if results.sensitivity:
        paragraphs += [
            "What weave gains over stripe_alone, in points. The retries earn what it gains\n"
            "when no message is delivered, and the messages earn the rest.",
            _aligned(list(_gain_rows(results.sensitivity))),
        ]
    return "\n\n".join(paragraphs)


def _policy_rows(tallies: dict[str, Tally]) -> Iterator[list[str]]:
    yield ["", *(above for above, _, _ in _COLUMNS.values())]
    yield ["Policy", *(heading for _, heading, _ in _COLUMNS.values())]
    for name, tally in tallies.items():
        figures = tally.figures()
        yield [name, *(shape.format(figures[key]) for key, (_, _, shape) in _COLUMNS.items())]


def _gain_rows(found: Sensitivity) -> Iterator[list[str]]:
    yield ["Unknowns", "Gain", "By retries", "By messages"]
    yield _gain_row("as assumed", found.assumed)
    yield ["any one moved", *(_points(*found.span(part)) for part in _PARTS)]
    yield _gain_row("all at their worst, best", found.all_worst, found.all_best)
    yield ["", "", "", ""]
    for name, ends in found.one_at_a_time.items():
        yield _gain_row(f"{name} {' to '.join(f'{end:g}' for end in ends)}", *ends.values())


def _gain_row(label: str, *gains: Gain) -> list[str]:
    return [label, *(_points(*(getattr(gain, part) for gain in gains)) for part in _PARTS)]


def _points(*fractions: float) -> str:
    return " to ".join(f"{fraction * 100:.1f}" for fraction in fractions)


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = ("  ".join([label.ljust(first), *map(str.rjust, cells, widths)]) for label, *cells in rows)
    return "\n".join(line.rstrip() for line in lines)
