"""Words as people type them, in any letter case and with or without accents."""

import unicodedata
from functools import cache

from babel.dates import get_month_names

_SHORTEST_MONTH = 3


def folded(text: str) -> str:
    """So that "jose" is José. Case goes last, since a decorative letter has none until it is made plain."""
    return "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each)).casefold()


def letters(text: str) -> str:
    """Folded, and with nothing but its letters and digits."""
    return "".join(filter(str.isalnum, folded(text)))


def month_named(word: str, languages: tuple[str, ...]) -> int | None:
    """By its name or a beginning of it, unless two months begin so."""
    start = letters(word)
    months = {number for language in languages for name, number in _months(language) if name.startswith(start)}
    return months.pop() if len(months) == 1 and len(start) >= _SHORTEST_MONTH else None


@cache
def _months(language: str) -> list[tuple[str, int]]:
    spellings = get_month_names("wide", "format", language), get_month_names("wide", "stand-alone", language)
    return [(letters(name), number) for names in spellings for number, name in names.items()]
