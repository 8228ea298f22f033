"""What can be wrong with a list, and where."""

from dataclasses import dataclass
from enum import StrEnum, auto

MOST_PROBLEMS = 1000
LONGEST_QUOTE = 60


class ListFault(StrEnum):
    TOO_LARGE = auto()
    EMPTY_FILE = auto()
    NOT_CSV = auto()
    MISSING_COLUMN = auto()
    COLUMN_TWICE = auto()
    BROKEN_QUOTES = auto()
    EXTRA_CELLS = auto()
    TOO_MANY_PROBLEMS = auto()
    EMPTY_CELL = auto()
    NOT_AN_ID = auto()
    USERNAME = auto()
    ROUNDED_ID = auto()
    AMBIGUOUS_ID = auto()
    NOT_A_DATE = auto()
    AMBIGUOUS_DATE = auto()
    NO_SUCH_DAY = auto()
    UNLIKELY_YEAR = auto()
    NOT_AN_EMAIL = auto()
    NOT_A_STRIPE_ID = auto()
    PERSON_TWICE = auto()
    STRIPE_ID_TWICE = auto()
    UNKNOWN_OFFER = auto()
    AMBIGUOUS_OFFER = auto()
    UNKNOWN_PLAN = auto()
    NOT_ADOPTED = auto()
    SEVERAL_SUBSCRIPTIONS = auto()
    SOMEONE_ELSES = auto()
    SECOND_SUBSCRIPTION = auto()


@dataclass(frozen=True, slots=True)
class Problem:
    fault: ListFault
    row: int | None = None
    """As a spreadsheet numbers it. None when it is about the whole file."""
    column: str | None = None
    value: str = ""
    other_row: int | None = None
    """The earlier one that it contradicts."""

    @property
    def quote(self) -> str:
        return quoted(self.value)


class Unreadable(Exception):
    """Nothing can be read past this."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems


def in_order(problems: list[Problem]) -> list[Problem]:
    """By row, and no more than anyone would read."""
    kept = sorted(problems, key=lambda problem: problem.row or 0)[:MOST_PROBLEMS]
    return kept if len(kept) == len(problems) else [*kept, Problem(ListFault.TOO_MANY_PROBLEMS)]


def quoted(text: str) -> str:
    """Short, and with nothing that a terminal would obey."""
    shown = "".join(each if each.isprintable() else " " for each in text[:LONGEST_QUOTE])
    return shown + "…" * (len(text) > LONGEST_QUOTE)
