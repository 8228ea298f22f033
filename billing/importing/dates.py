"""A column of dates, however it was saved. Which of 03/04 is the day is settled by the other cells, or not at all."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import cache, lru_cache
from typing import NamedTuple

from babel.dates import get_day_names

from billing.importing.cells import LONGEST_VALUE, bare, term
from billing.importing.problems import ListFault
from billing.rules.ledger import FOREVER
from billing.rules.money import Term
from billing.spelling import month_named

LANGUAGES = "en", "es", "ru"
YEARS = range(2000, 2100)
END_OF_DAY = time(23, 59, 59)
_SERIALS_BEGIN = datetime(1899, 12, 30, tzinfo=UTC)
_SERIAL = re.compile(r"\d{5}([.,]\d+)?")
_UNIX_TIME = re.compile(r"(\d{10})(\d{3})?")
_COMPACT = re.compile(r"(20\d\d)(\d\d)(\d\d)")
_TIME = re.compile(
    r"(?:t|\b)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?\s*(?:(?P<half>[ap])\.?\s?m\.?)?"
    r"\s*(?:z|utc|gmt)?\s*(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?$"
)
_FILLERS = {"st", "nd", "rd", "th", "of", "at", "de", "del", "a", "las", "o", "г", "год", "года", "го", "в"}


class _Readings(NamedTuple):
    """What one cell could mean, by the order of its parts: "dmy", "mdy" or "ymd"."""

    style: str
    """Only cells that are written alike are evidence for each other."""
    by_order: dict[str, date]
    at: time


def read_dates(cells: Iterable[str]) -> dict[str, datetime | ListFault]:
    """Each cell's moment, in its own time zone or else UTC. A day with no time, or at midnight, lasts to its end."""
    read = {cell: _readings(cell.casefold()) for cell in set(cells)}
    agreed: dict[str, set[str]] = {}
    for each in read.values():
        if isinstance(each, _Readings):
            agreed.setdefault(each.style, set(each.by_order)).intersection_update(each.by_order)
    return {
        cell: _settled(each, agreed[each.style]) if isinstance(each, _Readings) else each for cell, each in read.items()
    }


def _settled(readings: _Readings, orders: set[str]) -> datetime | ListFault:
    """In a column that contradicts itself, each cell stands alone."""
    day, *others = {readings.by_order[order] for order in orders or readings.by_order}
    return ListFault.AMBIGUOUS_DATE if others else _likely(datetime.combine(day, readings.at))


def _likely(moment: datetime) -> datetime | ListFault:
    if moment.year not in YEARS:
        return ListFault.UNLIKELY_YEAR
    return moment if moment.time() != time() else datetime.combine(moment, END_OF_DAY, moment.tzinfo)


def _readings(text: str) -> _Readings | datetime | ListFault:
    if not text:
        return ListFault.EMPTY_CELL
    if _SERIAL.fullmatch(text):
        return _likely(_SERIALS_BEGIN + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400)))
    if unix := _UNIX_TIME.fullmatch(text):
        return _likely(datetime.fromtimestamp(int(unix[1]), UTC))
    if text[0].isalpha() and term(text) == Term():
        return FOREVER
    clock = _TIME.search(text)
    at = _time(clock) if clock else time(tzinfo=UTC)
    if at is None or len(text) > LONGEST_VALUE:
        return ListFault.NOT_A_DATE
    days = _days(text[: clock.start()] if clock else text)
    return days if isinstance(days, ListFault) else _Readings(*days, at)


def _time(clock: re.Match[str]) -> time | None:
    hour, minute, second, half, sign, hours, minutes = clock.groups("0")
    offset = timedelta(hours=int(sign + hours), minutes=int(sign + minutes))
    with suppress(ValueError):
        full_hour = int(hour) % 12 + 12 * (half == "p") if clock["half"] else int(hour)
        return time(full_hour, int(minute), int(second), tzinfo=timezone(offset))
    return None


@lru_cache(maxsize=4096)
def _days(text: str) -> tuple[str, dict[str, date]] | ListFault:
    style, orders = _orders(text.strip())
    days = {}
    for order, (year, month, day) in orders.items():
        with suppress(ValueError):
            days[order] = date(_in_full(year), int(month), int(day))
    if days:
        return style, days
    return ListFault.NO_SUCH_DAY if orders else ListFault.NOT_A_DATE


def _orders(text: str) -> tuple[str, dict[str, tuple[str, ...]]]:
    """Its style, and its year, month and day in each order that is written in that style."""
    if compact := _COMPACT.fullmatch(text):
        return "year first", {"ymd": compact.groups()}
    numbers = re.findall(r"\d+", text)
    names = [word for word in re.findall(r"[^\W\d_]+", text) if word not in _FILLERS]
    if len(names) + len(numbers) == 4 and names and bare(names[0]) in _weekdays():
        del names[0]
    month = month_named(names[0], LANGUAGES) if len(names) == 1 else None
    match numbers, [len(each) for each in numbers]:
        case [[year, day], [4, 1 | 2]] | [[day, year], [1 | 2, 2 | 4]] if month:
            return "named month", {"dmy": (year, str(month), day)}
        case _, [4, 1 | 2, 1 | 2] if not names:
            return "year first", {"ymd": tuple(numbers)}
        case [first, second, last], [1 | 2, 1 | 2, 2 | 4] if not names:
            orders: dict[str, tuple[str, ...]] = {"dmy": (last, second, first), "mdy": (last, first, second)}
            mark = text.partition(first)[2][0]
            if mark == "-" and len(first) == len(second) == len(last):
                orders["ymd"] = first, second, last
            return f"{mark}{len(last)}", orders
    return "", {}


def _in_full(year: str) -> int:
    """As POSIX reads two digits."""
    return int(year) + (0 if len(year) == 4 else 2000 if int(year) < 69 else 1900)


@cache
def _weekdays() -> set[str]:
    spellings = [get_day_names(width, locale=language) for language in LANGUAGES for width in ("wide", "abbreviated")]
    return {bare(name) for spelling in spellings for name in spelling.values()}
