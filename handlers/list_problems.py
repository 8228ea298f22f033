"""The problems of a list of members, for the chat and the terminal alike. It must not load aiogram."""

from collections.abc import Sequence

from markupsafe import Markup

from billing.importing.problems import Problem
from locales import Words


def cause_of(words: Words, problem: Problem) -> Markup:
    return words(problem.fault, value=problem.quote, row_id=problem.other_row)


def problem_lines(words: Words, problems: Sequence[Problem], most: int) -> list[Markup]:
    rest = [words("import.more_problems", count=len(problems) - most)] if len(problems) > most else []
    return [*(_line(words, problem) for problem in problems[:most]), *rest]


def _line(words: Words, problem: Problem) -> Markup:
    cause = cause_of(words, problem)
    if problem.row is None:
        return cause
    key = "import.in_cell" if problem.column else "import.in_row"
    return words(key, row_id=problem.row, column=f"{problem.column}", cause=cause)
