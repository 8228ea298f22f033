"""What Telegram will do unprompted, once the clock gets there."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count

from sandbox.clock import MovableClock


@dataclass(order=True)
class Timer:
    due_at: datetime
    position: int
    action: Callable[[], None] = field(compare=False)
    cancelled: bool = field(default=False, compare=False)


class Agenda:
    def __init__(self, clock: MovableClock) -> None:
        self._clock = clock
        self._timers: list[Timer] = []
        self._positions = count()
        self._running: Timer | None = None

    def now(self) -> datetime:
        """While a timer runs, this is the moment for which it was set, however far the clock has jumped."""
        return self._running.due_at if self._running else self._clock.now()

    def plan(self, due_at: datetime, action: Callable[[], None]) -> Timer:
        timer = Timer(max(due_at, self.now()), next(self._positions), action)
        heapq.heappush(self._timers, timer)
        return timer

    def next_due(self) -> datetime | None:
        while self._timers and self._timers[0].cancelled:
            heapq.heappop(self._timers)
        return self._timers[0].due_at if self._timers else None

    def run_due(self) -> None:
        while (due_at := self.next_due()) and due_at <= self._clock.now():
            self._running = heapq.heappop(self._timers)
            try:
                self._running.action()
            finally:
                self._running = None
