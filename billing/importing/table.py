"""From a file's bytes to the cells under its header."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum, auto
from itertools import islice

import charset_normalizer

from billing.importing.cells import bare
from billing.importing.problems import ListFault, Problem, Unreadable

MOST_BYTES = 20 * 1024 * 1024
"""Also the most that Telegram lets a bot download."""
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1251"]
"""What spreadsheets save in our languages. A few names are too little to choose among all the others."""
SEPARATORS = ",;\t|"
ROWS_ABOVE_HEADER = 100
MOST_COLUMNS = 16_384
"""As in Excel."""
_OTHER_FORMATS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF", b"{\\rtf", b"<", b"\x1f\x8b", b"\x89PNG", b"\xff\xd8\xff"


class Column(StrEnum):
    TELEGRAM_ID = auto()
    PAID_UNTIL = auto()
    NAME = auto()
    EMAIL = auto()
    PLAN = auto()
    STRIPE_ID = auto()
    OFFER = auto()
    OFFER_CODE = auto()
    STANDING = auto()
    BASIS = auto()


REQUIRED = Column.TELEGRAM_ID, Column.PAID_UNTIL
_ALSO_CALLED = {
    Column.TELEGRAM_ID: ["telegram user id", "tg id", "id telegram", "id de telegram", "телеграм id", "id телеграм"],
    Column.PAID_UNTIL: ["paid through", "paid till", "pagado hasta", "оплачено до"],
    Column.NAME: ["full name", "nombre", "имя"],
    Column.EMAIL: ["email address", "correo", "correo electrónico", "почта", "эл. почта"],
    Column.PLAN: ["тариф"],
    Column.STRIPE_ID: ["stripe subscription id", "stripe customer id", "id de stripe"],
    Column.OFFER: ["oferta", "предложение"],
}
_COLUMNS = {bare(name): column for column in Column for name in (column, *_ALSO_CALLED.get(column, []))}


@dataclass(frozen=True)
class Header:
    row: int
    separator: str
    names: list[str]
    columns: list[Column | None]

    @property
    def missing(self) -> list[Column]:
        return [column for column in REQUIRED if column not in self.columns]


class Table:
    def __init__(self, content: bytes) -> None:
        text = _text_of(content)
        self._length = len(text)
        self._lines = io.StringIO(text, newline="")
        self.header = self._find_header()
        self._places = {column: place for place, column in enumerate(self.header.columns) if column}

    @property
    def share_read(self) -> float:
        return self._lines.tell() / self._length

    @property
    def unknown_columns(self) -> list[str]:
        named = zip(self.header.names, self.header.columns, strict=True)
        return [name.strip() for name, column in named if name.strip() and not column]

    def rows(self) -> Iterator[tuple[int, dict[Column, str]] | Problem]:
        """Strictly, or a stray quote would swallow the rows after it."""
        number, width = self.header.row, len(self.header.names)
        try:
            for cells in csv.reader(self._lines, delimiter=self.header.separator, skipinitialspace=True, strict=True):
                number += 1
                if not any(cells):
                    continue
                if extra := "".join(cells[width:]).strip():
                    yield Problem(ListFault.EXTRA_CELLS, number, value=extra)
                elif "".join(cells).strip() and not self._repeats_header(cells):
                    yield number, {column: cells[at] if at < len(cells) else "" for column, at in self._places.items()}
        except csv.Error:
            yield Problem(ListFault.BROKEN_QUOTES, number + 1)

    def _repeats_header(self, cells: list[str]) -> bool:
        """As when two files have been joined."""
        return cells[1:] == self.header.names[1:] and bare(cells[0]) == bare(self.header.names[0])

    def _find_header(self) -> Header:
        """It is the first row that names both required columns, and the separator is the one that makes it so."""
        tried = []
        for header in self._candidates():
            if not header.missing:
                return _without_repeats(header)
            tried.append(header)
        nearest = min(tried, key=lambda header: len(header.missing), default=Header(1, "", [], []))
        raise Unreadable(*(Problem(ListFault.MISSING_COLUMN, nearest.row, name, name) for name in nearest.missing))

    def _candidates(self) -> Iterator[Header]:
        for separator in SEPARATORS:
            self._lines.seek(0)
            rows = csv.reader(self._lines, delimiter=separator, skipinitialspace=True)
            with suppress(csv.Error):
                for number, names in enumerate(islice(rows, ROWS_ABOVE_HEADER + 1), 1):
                    del names[MOST_COLUMNS:]
                    yield Header(number, separator, names, [_COLUMNS.get(bare(name)) for name in names])


def _text_of(content: bytes) -> str:
    if len(content) > MOST_BYTES:
        raise Unreadable(Problem(ListFault.TOO_LARGE))
    if content.startswith(_OTHER_FORMATS):
        raise Unreadable(Problem(ListFault.NOT_CSV))
    decoded = charset_normalizer.from_bytes(content, cp_isolation=ENCODINGS, threshold=1).best()
    if decoded is None:
        raise Unreadable(Problem(ListFault.NOT_CSV))
    if not (text := str(decoded)).strip():
        raise Unreadable(Problem(ListFault.EMPTY_FILE))
    return text


def _without_repeats(header: Header) -> Header:
    if repeated := [column for column in Column if header.columns.count(column) > 1]:
        raise Unreadable(*(Problem(ListFault.COLUMN_TWICE, header.row, column) for column in repeated))
    return header
