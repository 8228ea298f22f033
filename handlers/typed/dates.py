"""A day to come, as people type it: "2027-01-25", "25.01.27", "January 25", "1ro de mayo", "hoy" or "1 month"."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from enum import StrEnum, auto

from babel.dates import get_date_format

from billing.spelling import folded, month_named
from handlers.typed.spans import means, read_months, read_span
from locales.catalogues import languages

FURTHEST = timedelta(days=5 * 366)
LONGEST_TEXT = 100
_UNTIL = {"until", "till", "hasta", "до", "по"}
_FILLERS = _UNTIL | {
    "st", "nd", "rd", "th", "of", "the",
    "de", "del", "el", "o", "ro", "ero", "er", "do", "to", "mo", "vo", "no",
    "г", "год", "года", "го", "ое", "е",
}  # fmt: skip


class DateFault(StrEnum):
    UNREADABLE = auto()
    AMBIGUOUS = auto()
    NO_SUCH_DAY = auto()
    PAST = auto()
    TOO_FAR = auto()


def read_date(text: str, today: date, language: str, *, since: date | None = None) -> date | DateFault:
    """Today counts as still to come. A length of time runs from `since`, if that is later than today."""
    if len(text) > LONGEST_TEXT:
        return DateFault.UNREADABLE
    found = _relative(text, today, max(since or today, today)) or _on_the_calendar(text, today, language)
    return DateFault.TOO_FAR if isinstance(found, date) and found - today > FURTHEST else found


def end_of(day: date) -> datetime:
    """Its last second in UTC, which still reads as that day."""
    return datetime.combine(day, time(23, 59, 59), UTC)


def _relative(text: str, today: date, start: date) -> date | DateFault | None:
    text = " ".join(word for word in text.split() if folded(word) not in _UNTIL)
    if means(text, "today") or means(text, "tomorrow"):
        return today + timedelta(means(text, "tomorrow"))
    span = read_span(text)
    if not isinstance(span, timedelta) or span % timedelta(1):
        return None
    if span > FURTHEST or start - today > FURTHEST:
        return DateFault.TOO_FAR
    return _months_after(start, months) if (months := read_months(text)) else start + span


def _months_after(start: date, months: int) -> date:
    year, month = divmod(start.year * 12 + start.month - 1 + months, 12)
    return date(year, month + 1, min(start.day, monthrange(year, month + 1)[1]))


def _on_the_calendar(text: str, today: date, language: str) -> date | DateFault:
    """With no year, it is the next such day."""
    parts = _parts(re.sub(r"\b(first|primero|первое|первого)\b", "1", folded(text)), language)
    if isinstance(parts, DateFault):
        return parts
    day, month, *year = parts
    years = [each + 2000 if each < 100 else each for each in year] or [today.year, today.year + 1]
    days = []
    for each in years:
        with suppress(ValueError):
            days.append(date(each, month, day))
    if not days:
        return DateFault.NO_SUCH_DAY
    return next((each for each in days if each >= today), DateFault.PAST)


def _parts(text: str, language: str) -> list[int] | DateFault:
    """The day, the month and, if it is given, the year."""
    numbers = re.findall(r"\d+", text)
    words = [word for word in re.findall(r"[^\W\d]+", text) if word not in _FILLERS]
    if len(words) > 1 or len(numbers) + len(words) not in (2, 3) or any(len(each) not in (1, 2, 4) for each in numbers):
        return DateFault.UNREADABLE
    year_first = len(numbers[0]) == 4
    values = [int(each) for each in (reversed(numbers) if year_first else numbers)]
    if words:
        month = month_named(words[0], (language, *languages()))
        return [values[0], month, *values[1:]] if month and values[0] < 100 else DateFault.UNREADABLE
    first, second, *year = values
    if max(first, second) >= 100:
        return DateFault.UNREADABLE
    if year_first or first > 12 or first == second or _is_customary(text, language):
        return values
    return [second, first, *year] if second > 12 else DateFault.AMBIGUOUS


def _is_customary(text: str, language: str) -> bool:
    """Slashes are written in both orders. Dots put the day first, in a language that writes its dates with them."""
    return bool(re.search(r"\d\.\s*\d", text) and re.match(r"d+\.", get_date_format("short", language).pattern))
