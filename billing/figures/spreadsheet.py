"""CSV as Excel reads it, in which no cell can run as a formula."""

import csv
import io
import re
from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from enum import StrEnum

Cell = str | int | Decimal | datetime | None

BYTE_ORDER_MARK = "\ufeff".encode()
"""Without it Excel takes the file to be in the computer's own code page."""
_SHOWN_AS_EXPONENT = 10**11
# Excel splits at the separator of its own region, whichever the file has, so a cell could begin after any of them.
_FORMULA = re.compile(r"""(?:^|(?<=[,;\t\r\n]))(?=[\s"']*[=+\-@＝＋－＠])|^(?=[\t\r])""")


class Separator(StrEnum):
    """Where the decimal mark is a comma, Excel expects semicolons."""

    COMMA = "comma"
    SEMICOLON = "semicolon"


def lines(rows: Iterable[Iterable[Cell]], separator: Separator) -> bytes:
    text = io.StringIO()
    delimiter, decimal_mark = (",", ".") if separator is Separator.COMMA else (";", ",")
    csv.writer(text, delimiter=delimiter).writerows([_written(cell, decimal_mark) for cell in row] for row in rows)
    return text.getvalue().encode(errors="replace")


def _written(cell: Cell, decimal_mark: str) -> str:
    match cell:
        case str():
            return cell if cell.isidentifier() else _FORMULA.sub("'", cell)
        case datetime():
            return cell.isoformat(" ")[:19]
        case None:
            return ""
        case bool():
            return "yes" if cell else "no"
        case int():
            # Excel would round a long id, and the tab makes it text.
            return f"{cell}\t" if cell >= _SHOWN_AS_EXPONENT else str(cell)
        case Decimal():
            return str(cell).replace(".", decimal_mark)
