"""Lengths of time, as people type them: "96h", "4 days", "1,5 d", or a list such as "24, 48 and 72 hours"."""

import re
from datetime import timedelta
from enum import StrEnum, auto

_HOURS_IN = {"h(?:rs?|ours?)?": 1, "d(?:ays?)?": 24, "w(?:eeks?)?": 24 * 7}
_UNIT = "|".join(_HOURS_IN)
_ONE = rf"(\d{{1,5}}(?:\.\d{{1,2}})?)\s*({_UNIT})?(?![a-z.])"
_BETWEEN = r"(?:[\s,;]|and|&)*"
LONGEST_TEXT = 300


class SpanFault(StrEnum):
    UNREADABLE = auto()
    NO_UNIT = auto()
    NOT_WHOLE_HOURS = auto()


def read_span(text: str) -> timedelta | SpanFault:
    """The parts of "1 day 12 hours" add up."""
    parts = read_spans(re.sub(r"(?<=\d),(?=\d)", ".", text))
    if isinstance(parts, SpanFault):
        return parts
    return (
        sum(parts, timedelta())
        if len(parts) == len(re.findall(rf"\d\s*(?:{_UNIT})", text.lower()))
        else SpanFault.UNREADABLE
    )


def read_spans(text: str) -> list[timedelta] | SpanFault:
    """A number with no unit takes the next one that is given."""
    text = text.strip(" .").lower()
    if len(text) > LONGEST_TEXT or not re.fullmatch(f"(?>{_ONE}{_BETWEEN})+", text):
        return SpanFault.UNREADABLE
    spans, unit = [], ""
    for number, given in reversed(re.findall(_ONE, text)):
        if not (unit := given or unit):
            return SpanFault.NO_UNIT
        hours = float(number) * next(hours for name, hours in _HOURS_IN.items() if re.fullmatch(name, unit))
        if not hours.is_integer():
            return SpanFault.NOT_WHOLE_HOURS
        spans.append(timedelta(hours=hours))
    return sorted(spans)
