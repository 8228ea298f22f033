"""Whole numbers of things, as people type them."""

import re
from datetime import timedelta

from handlers.typed.spans import read_span

_COUNT = re.compile(r"(\d{1,9}|\d{1,3}(?:[\s.,'’]\d{3}){1,2})\.?")
DAY = timedelta(days=1)


def read_count(text: str, most: int) -> int | None:
    """From 1 to `most`, with or without separators between the thousands."""
    found = _COUNT.fullmatch(text.strip())
    count = int(re.sub(r"\D", "", found[1])) if found else 0
    return count if 0 < count <= most else None


def read_days(text: str, most: int) -> int | None:
    """Read "14", "14 days" or "2 weeks"."""
    span = read_span(text)
    return read_count(str(span.days) if isinstance(span, timedelta) and not span % DAY else text, most)
