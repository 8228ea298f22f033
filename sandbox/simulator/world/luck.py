"""Chance that does not depend on who asks, or in what order."""

from bisect import bisect
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from hashlib import blake2b
from itertools import accumulate
from math import log
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Luck:
    """One member's luck. The same question always gets the same answer."""

    seed: int
    member: int

    def fraction(self, question: str) -> float:
        digest = blake2b(f"{self.seed}/{self.member}/{question}".encode(), digest_size=6).digest()
        return int.from_bytes(digest) / 2**48

    def happens(self, question: str, chance: float) -> bool:
        return self.fraction(question) < chance

    def wait(self, question: str, mean_days: float) -> timedelta:
        return timedelta(days=-mean_days * log(1 - self.fraction(question)))

    def pick(self, question: str, weights: Mapping[T, float]) -> T:
        bounds = list(accumulate(weights.values()))
        return list(weights)[bisect(bounds, self.fraction(question) * bounds[-1])]
