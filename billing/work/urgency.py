"""Whether someone is waiting for the task in hand. They are, unless it has said otherwise."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from billing.services import Services

_urgent = ContextVar("urgent", default=True)


def is_urgent() -> bool:
    return _urgent.get()


@contextmanager
def urgency(urgent: bool) -> Iterator[None]:
    outer = _urgent.set(urgent)
    try:
        yield
    finally:
        _urgent.reset(outer)


def hurry(services: Services, lane: str) -> None:
    """Put the lane ahead of bulk work, if someone is waiting. Should this process die, it simply takes its turn."""
    if is_urgent():
        services.hurried[lane] = None
        services.work_arrived.set()
