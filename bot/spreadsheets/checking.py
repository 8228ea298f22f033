"""Reading a list from the disk, and saying what is in it."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from billing.importing.problems import Problem
from billing.importing.reading import Reading, read
from billing.importing.table import MOST_BYTES
from billing.rules.ledger import FOREVER
from bot.terminal import ENGLISH, progress_bar
from handlers.list_problems import cause_of, problem_lines

MOST_LINES = 50


def read_file(path: Path) -> Reading:
    with path.open("rb") as file, progress_bar("Reading") as progress:
        return read(file.read(MOST_BYTES + 1), progress)


def document(reading: Reading) -> dict[str, object]:
    rows = [{"telegram_id": row.telegram_id, "paid_until": _day(row.paid_until)} for row in reading.rows]
    return {"rows": rows, "problems": problems_as_json(reading.problems)}


def in_words(reading: Reading) -> str:
    counts = f"Rows read: {len(reading.rows):,}. Problems: {len(reading.problems):,}."
    unknown = [ENGLISH.plain("import.unknown_columns", names=reading.unknown_columns)] * bool(reading.unknown_columns)
    return "\n".join([*problems_in_words(reading.problems), *unknown, counts])


def problems_as_json(problems: Sequence[Problem]) -> list[dict[str, object]]:
    return [
        {
            "row": problem.row,
            "column": problem.column,
            "value": problem.quote,
            "code": problem.fault,
            "cause": cause_of(ENGLISH, problem).striptags(),
        }
        for problem in problems
    ]


def problems_in_words(problems: Sequence[Problem]) -> list[str]:
    return [line.striptags() for line in problem_lines(ENGLISH, problems, MOST_LINES)]


def _day(moment: datetime | None) -> str | None:
    if moment is None:
        return None
    return "lifetime" if moment == FOREVER else moment.date().isoformat()
