"""What the commands share in speaking to a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress

from locales import Words

ENGLISH = Words("en")


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Gives what to call with the share that is done."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal) as bar:
        task = bar.add_task(label, total=1)
        yield lambda share: bar.update(task, completed=share)


def harmless(text: str) -> str:
    """A name is whatever its owner typed, so nothing that a terminal would obey gets through."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
