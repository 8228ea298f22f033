"""Lengths of time, as people type them: "96h", "4 days", "1,5 d", or a list such as "24, 48 and 72 hours"."""

import re
from datetime import timedelta
from enum import StrEnum, auto

_HOURS_IN = {"h(?:rs?|ours?)?": 1, "d(?:ays?)?": 24, "w(?:eeks?)?": 24 * 7, "months?": 24 * 30, "years?": 24 * 365}
_PART = rf"(\d{{1,5}}(?:\.\d{{1,2}})?)\s*({'|'.join(_HOURS_IN)})?(?![a-z.])"
_SEPARATOR = r"(?:\s*(?:[,;&]|and)\s*)+"
LONGEST_TEXT = 300


class SpanFault(StrEnum):
    UNREADABLE = auto()
    NO_UNIT = auto()
    NOT_WHOLE_HOURS = auto()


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
    """A number with no unit takes the next one that is given."""
    text = _tidy(text)
    if re.search(r",\s|;", text):  # The list is written with spaces, so a bare comma is a decimal one.
        text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    parts = _parts(text)
    spans = parts if isinstance(parts, SpanFault) else _spans(parts)
    if isinstance(spans, SpanFault):
        return spans
    items = re.split(_SEPARATOR, text)
    if len(items) == 1:
        return sorted(spans)
    each = iter(spans)
    return sorted(sum((next(each) for _ in re.findall(_PART, item)), timedelta()) for item in items if item)


def _tidy(text: str) -> str:
    return re.sub(r"\b(an?|one) (?=[hdwmy])", "1 ", text.strip(" .").lower())


def _parts(text: str) -> list[tuple[str, str]] | SpanFault:
    readable = len(text) <= LONGEST_TEXT and re.fullmatch(rf"(?>{_PART}(?:{_SEPARATOR})?\s*)+", text)
    return re.findall(_PART, text) if readable else SpanFault.UNREADABLE


def _spans(parts: list[tuple[str, str]]) -> list[timedelta] | SpanFault:
    spans, unit = [], ""
    for number, given in reversed(parts):
        if not (unit := given or unit):
            return SpanFault.NO_UNIT
        hours = float(number) * next(hours for name, hours in _HOURS_IN.items() if re.fullmatch(name, unit))
        if not hours.is_integer():
            return SpanFault.NOT_WHOLE_HOURS
        spans.append(timedelta(hours=hours))
    return spans[::-1]
