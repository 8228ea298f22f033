"""Where a chart's lines and labels go. Templates draw them, since the pages' policy allows no inline style."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import count

from babel.dates import format_skeleton
from babel.numbers import format_compact_decimal

WIDTH, HEIGHT = 304, 150
"""The room in a panel on a phone of 360 pixels, where a unit is a pixel."""
_TOP, _FLOOR, _RIGHT = 8, 128, WIDTH - 5
_LETTER, _GAP = 6.6, 6
_MOST_BANDS = 4
_MOST_SAMPLES = 12


@dataclass(frozen=True)
class Label:
    at: float
    text: str


@dataclass(frozen=True)
class Chart:
    points: list[tuple[float, float]]
    levels: list[Label]
    """From zero upwards."""
    dates: list[Label]
    samples: range
    """The days that the chart's table lists, newest first."""
    width: int = WIDTH
    height: int = HEIGHT


def over_time(days: Sequence[date], values: Sequence[int | Decimal], language: str) -> Chart:
    levels = _levels(float(max(values)))
    texts = [format_compact_decimal(level, locale=language, fraction_digits=1) for level in levels]
    left, last = _LETTER * max(map(len, texts)) + _GAP, len(days) - 1
    skeleton = "MMMd" if last < 180 else "yMMM"

    def x(place: int) -> float:
        return round(left + (_RIGHT - left) * place / last, 1)

    def y(value: int | Decimal) -> float:
        return round(_FLOOR - (_FLOOR - _TOP) * float(value) / levels[-1], 1)

    return Chart(
        points=[(x(place), y(value)) for place, value in enumerate(values)],
        levels=[Label(y(level), text) for level, text in zip(levels, texts, strict=True)],
        dates=[Label(x(at), format_skeleton(skeleton, days[at], locale=language)) for at in (0, last // 2, last)],
        samples=range(last, -1, -max(last // _MOST_SAMPLES, 1)),
    )


def _levels(highest: float) -> range:
    """Round numbers, of which the last is the first to reach it."""
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step: int = next(step for step in steps if step * _MOST_BANDS >= highest)
    return range(0, int(max(-(-highest // step), 1)) * step + 1, step)
