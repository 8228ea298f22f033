"""What is measured, and what it should come to."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any

_COMPARISONS = {">=": operator.ge, "<=": operator.le, "<": operator.lt}


class Key(StrEnum):
    INTAKE_VS_NAIVE = auto()
    INTAKE_VS_BARE = auto()
    STRIPE_READS_PER_RENEWAL = auto()
    DRAIN_VS_LIMIT = auto()
    INVITE_P99_MS = auto()
    PRE_CHECKOUT_P99_MS = auto()
    NEIGHBOUR_INVITE_P99_MS = auto()
    PLATFORM_RSS_MB = auto()
    COST_GROWTH = auto()
    RSS_MB = auto()
    STATS_SECONDS = auto()
    SEARCH_SECONDS = auto()
    EXPORT_GROWTH_MB = auto()
    CHECK_SECONDS = auto()
    IMPORT_SECONDS = auto()
    HELP_SECONDS = auto()


TARGETS = {
    Key.INTAKE_VS_NAIVE: (">=", 3),
    Key.STRIPE_READS_PER_RENEWAL: ("<=", 2),
    Key.DRAIN_VS_LIMIT: (">=", 0.8),
    Key.INVITE_P99_MS: ("<", 250),
    Key.PRE_CHECKOUT_P99_MS: ("<", 10_000),
    Key.NEIGHBOUR_INVITE_P99_MS: ("<", 250),
    Key.PLATFORM_RSS_MB: ("<", 400),
    Key.COST_GROWTH: ("<=", 1.5),
    Key.RSS_MB: ("<", 300),
    Key.STATS_SECONDS: ("<", 1),
    Key.SEARCH_SECONDS: ("<", 1),
    Key.EXPORT_GROWTH_MB: ("<", 10),
    Key.CHECK_SECONDS: ("<", 30),
    Key.IMPORT_SECONDS: ("<", 30),
    Key.HELP_SECONDS: ("<", 0.5),
}


class Spoiled(Exception):
    """Something went wrong that would make the figure a lie."""


@dataclass(frozen=True)
class Figure:
    key: Key
    value: float
    details: dict[str, Any] = field(default_factory=dict)
    fair: bool = True
    """False when it was reached by breaking a service's rate limit, or by turning a buyer away."""

    @property
    def target(self) -> str | None:
        return "{} {}".format(*TARGETS[self.key]) if self.key in TARGETS else None

    @property
    def met(self) -> bool | None:
        if self.key not in TARGETS:
            return None
        sign, bound = TARGETS[self.key]
        return self.fair and bool(_COMPARISONS[sign](self.value, bound))


def p99(values: Sequence[float]) -> float:
    return sorted(values)[math.ceil(0.99 * len(values)) - 1]


@dataclass(frozen=True)
class Sizes:
    intake_rounds: int
    storms: int
    renewals_failing: int
    members_stored: int
    """In the larger of two databases. The smaller has a tenth."""
    events_timed: int


QUICK = Sizes(intake_rounds=3, storms=1, renewals_failing=1000, members_stored=100_000, events_timed=100)
FULL = Sizes(intake_rounds=9, storms=3, renewals_failing=1000, members_stored=1_000_000, events_timed=300)
