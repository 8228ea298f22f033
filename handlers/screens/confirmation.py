"""A question whose buttons remember what it said would follow."""

from collections.abc import Iterable
from hashlib import blake2s

from handlers.screens.screen import Row, Screen


class Confirmation(Screen):
    def __init__(self, *paragraphs: str, rows: Iterable[Row], mark: str) -> None:
        super().__init__(*paragraphs, rows=rows)
        self.mark = mark


def mark_of(*effects: object) -> str:
    """Short enough for a button. It tells an old question from today's, and grants nothing."""
    return blake2s("\n".join(map(str, effects)).encode(), digest_size=4).hexdigest()
