"""A file's rows and problems. It needs no database and no clock."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache

from billing.importing import cells
from billing.importing.dates import read_dates
from billing.importing.problems import MOST_PROBLEMS, ListFault, Problem, Unreadable, in_order, quoted
from billing.importing.table import Column, Table
from billing.rules.ledger import Basis
from billing.rules.state import Standing

Progress = Callable[[float], None]
"""Is told the share that is done."""
REPORT_EVERY = 2000
MOST_NAMES = 20
_OUTSIDE = Standing.ENDED, Standing.LAPSED
_BASES, _STANDINGS = frozenset(Basis), frozenset(Standing)
_keyword, _title = lru_cache(cells.plain), lru_cache(cells.words)
_CELLS: Mapping[Column, tuple[str, Callable[[str], str], Callable[[str], object]]] = {
    Column.TELEGRAM_ID: ("telegram_id", cells.plain, cells.telegram_id),
    Column.PAID_UNTIL: ("date_text", cells.plain, str),
    Column.NAME: ("name", cells.words, str),
    Column.EMAIL: ("email", cells.plain, cells.email),
    Column.STRIPE_ID: ("stripe_id", cells.plain, cells.stripe_id),
    Column.PLAN: ("plan", _keyword, str),
    Column.OFFER: ("offer", _title, str),
    Column.OFFER_CODE: ("offer_code", _keyword, str),
    Column.STANDING: ("standing", _keyword, str),
    Column.BASIS: ("basis", _keyword, str),
}
"""Where each goes in a row, how it is tidied, and how it is then checked."""


@dataclass(slots=True)
class Row:
    number: int
    telegram_id: int = 0
    date_text: str = ""
    name: str = ""
    email: str = ""
    plan: str = ""
    stripe_id: str = ""
    offer: str = ""
    offer_code: str = ""
    standing: str = ""
    basis: str = ""
    paid_until: datetime | None = None
    """Only a row with a Stripe id, or one from an export, may have none."""

    @property
    def exported(self) -> bool:
        return self.standing in _STANDINGS and self.basis in _BASES

    @property
    def has_no_access(self) -> bool:
        return self.exported and self.standing in _OUTSIDE

    @property
    def subscribes(self) -> bool:
        """An export gives the customer's id of those whose subscription is over too, and of those who paid once."""
        over = self.exported and (self.standing == Standing.ENDED or self.basis != Basis.SUBSCRIPTION)
        return bool(self.stripe_id) and not over


@dataclass(frozen=True)
class Reading:
    rows: list[Row] = field(default_factory=list)
    """Those with nothing wrong. One that only repeats another is left out."""
    problems: list[Problem] = field(default_factory=list)
    unknown_columns: list[str] = field(default_factory=list)


def unshown(_: float) -> None:
    """For when nobody is shown the progress."""


def read(content: bytes, progress: Progress = unshown) -> Reading:
    try:
        table = Table(content)
    except Unreadable as unreadable:
        return Reading(problems=list(unreadable.problems))
    problems: list[Problem] = []
    written = list(_rows(table, problems, progress))
    _give_dates(written, problems)
    faulty = {problem.row for problem in problems}
    rows = list(_once_each((row for row in written if row.number not in faulty), problems))
    from_export = any(row.exported for row in rows)
    return Reading(rows, in_order(problems), [] if from_export else _briefly(table.unknown_columns))


def _briefly(names: list[str]) -> list[str]:
    return [quoted(name) for name in names[:MOST_NAMES]]


def _rows(table: Table, problems: list[Problem], progress: Progress) -> Iterator[Row]:
    for count, found in enumerate(table.rows()):
        if isinstance(found, Problem):
            problems.append(found)
        else:
            yield _row(*found, problems)
        if len(problems) > MOST_PROBLEMS:
            return
        if count % REPORT_EVERY == 0:
            progress(table.share_read)


def _row(number: int, written: Mapping[Column, str], problems: list[Problem]) -> Row:
    row = Row(number)
    for column, cell in written.items():
        attribute, tidy, check = _CELLS[column]
        text = tidy(cell)
        value = check(text)
        if isinstance(value, ListFault):
            problems.append(Problem(value, number, column, text))
        else:
            setattr(row, attribute, value)
    return row


def _give_dates(rows: list[Row], problems: list[Problem]) -> None:
    dates = read_dates(row.date_text for row in rows)
    for row in rows:
        found = dates[row.date_text]
        if isinstance(found, datetime):
            row.paid_until = found
        elif row.date_text or not (row.stripe_id or row.exported):
            problems.append(Problem(found, row.number, Column.PAID_UNTIL, row.date_text))


def _once_each(rows: Iterable[Row], problems: list[Problem]) -> Iterator[Row]:
    members: dict[tuple[int, str], Row] = {}
    payers: dict[str, Row] = {}
    for row in rows:
        first = members.setdefault((row.telegram_id, row.offer_code or row.offer.casefold()), row)
        payer = payers.setdefault(row.stripe_id, row) if row.stripe_id else row
        if payer.telegram_id != row.telegram_id:
            problems.append(
                Problem(ListFault.STRIPE_ID_TWICE, row.number, Column.STRIPE_ID, row.stripe_id, payer.number)
            )
        elif first is row:
            yield row
        elif terms_of(first) != terms_of(row):
            problems.append(listed_twice(row, first))


def terms_of(row: Row) -> tuple[object, ...]:
    return row.paid_until, row.stripe_id, cells.term(row.plan)


def listed_twice(row: Row, first: Row) -> Problem:
    return Problem(ListFault.PERSON_TWICE, row.number, Column.TELEGRAM_ID, str(row.telegram_id), first.number)
