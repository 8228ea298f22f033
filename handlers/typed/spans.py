"""Lengths of time, as people type them in any of our languages: "96h", "5 días", "1,5 суток", "24, 48 and 72 hours"."""

import re
from datetime import timedelta
from enum import StrEnum, auto
from functools import cache

from billing.rules.money import Interval
from billing.spelling import folded, letters
from locales.catalogues import languages, message

_HOURS_IN = {"hour": 1, "day": 24, "week": 24 * 7, "month": 24 * 30, "year": 24 * 365}
_MEANINGS = *_HOURS_IN, "one", "and", "none"
_MONTHS_IN = {"month": 1, "year": 12}
_INTERVALS = {1: Interval.MONTH, 3: Interval.QUARTER, 12: Interval.YEAR}
_PART = rf"(\d{{1,5}}(?:\.\d{{1,2}})?)\s*({'|'.join(_HOURS_IN)})?(?![a-z.])"
_SEPARATOR = r"(?:\s*(?:[,;&]|and)\s*)+"
_WORD = r"([^\W\d]+)(?:\.(?!\d))?"
LONGEST_TEXT = 300


class SpanFault(StrEnum):
    UNREADABLE = auto()
    NO_UNIT = auto()
    NOT_WHOLE_HOURS = auto()
    HALF_OR_LIST = auto()


def read_span(text: str) -> timedelta | SpanFault:
    """The parts of "1 day 12 hours" add up."""
    parts = _parts(re.sub(r"(?<=\d),(?=\d)", ".", _tidy(text)))
    if isinstance(parts, SpanFault):
        return parts
    spans = _spans(parts)
    if isinstance(spans, SpanFault):
        return spans
    return sum(spans, timedelta()) if all(unit for _, unit in parts) else SpanFault.UNREADABLE


def read_spans(text: str) -> list[timedelta] | SpanFault:
    """A number with no unit takes the next one that is given, and "none" is an empty list."""
    text = _tidy(text)
    if text == "none":
        return []
    if re.search(r",\s|;", text):  # The list is written with spaces, so a bare comma is a decimal one.
        text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    elif re.fullmatch(r"[^,]*\d,5(?!\d)[^,]*", text):
        return SpanFault.HALF_OR_LIST
    parts = _parts(text)
    spans = parts if isinstance(parts, SpanFault) else _spans(parts)
    if isinstance(spans, SpanFault):
        return spans
    items = re.split(_SEPARATOR, text)
    if len(items) == 1:
        return sorted(spans)
    each = iter(spans)
    return sorted(sum((next(each) for _ in re.findall(_PART, item)), timedelta()) for item in items if item)


def read_months(text: str) -> int | None:
    """For where "2 months" or "a year" can follow the calendar."""
    found = re.fullmatch(r"(\d{1,5})\s*(month|year)", _tidy(text))
    return int(found[1]) * _MONTHS_IN[found[2]] if found else None


def read_interval(text: str) -> Interval | None:
    return Interval.WEEK if re.fullmatch(r"1\s*week", _tidy(text)) else _INTERVALS.get(read_months(text) or 0)


def means(text: str, meaning: str) -> bool:
    """The whole of it is one of the catalogues' spellings, in which a hyphen joins the words of a phrase."""
    return letters(text) in map(letters, _spellings(meaning))


def _tidy(text: str) -> str:
    """The same in bare English, so that "Una semana." is "1 week" and so is "неделю"."""
    if len(text) > LONGEST_TEXT:
        return ""
    text = folded(text).strip(' \n.!"«»“”')
    first, _, rest = text.partition(" ")
    if first in _spellings("for"):
        text = rest.strip()
    if text in _spellings("singular"):
        text = f"one {text}"
    text = re.sub(_WORD, lambda word: next((each for each in _MEANINGS if word[1] in _spellings(each)), "?"), text)
    return re.sub(r"\bone (?=[a-z])", "1 ", text)


@cache
def _spellings(meaning: str) -> frozenset[str]:
    return frozenset(word for each in languages() for word in folded(message(each, f"typed.{meaning}")).split())


def _parts(text: str) -> list[tuple[str, str]] | SpanFault:
    readable = re.fullmatch(rf"(?>{_PART}(?:{_SEPARATOR})?\s*)+", text)
    return re.findall(_PART, text) if readable else SpanFault.UNREADABLE


def _spans(parts: list[tuple[str, str]]) -> list[timedelta] | SpanFault:
    spans, unit = [], ""
    for number, given in reversed(parts):
        if not (unit := given or unit):
            return SpanFault.NO_UNIT
        hours = float(number) * _HOURS_IN[unit]
        if not hours.is_integer():
            return SpanFault.NOT_WHOLE_HOURS
        spans.append(timedelta(hours=hours))
    return spans[::-1]
