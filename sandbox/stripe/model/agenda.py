"""The timers of every account, in one order."""

import heapq

from sandbox.stripe.model import timers
from sandbox.stripe.model.store import Store
from sandbox.stripe.model.timers import Timer


class Agenda:
    """A connected account's next timer is kept until the account is touched, so that idle ones cost next to nothing."""

    def __init__(self, platform: Store) -> None:
        self._platform = platform
        self._known: dict[Store, tuple[object, Timer | None]] = {}

    def next_due(self) -> int | None:
        return min((timer.due_at for timer in map(self._earliest, self._platform.everyone) if timer), default=None)

    def run_due(self) -> None:
        stores, now = self._platform.everyone, self._platform.clock.unix()
        due: list[tuple[int, int, Timer]] = []

        def plan(position: int) -> None:
            if (timer := self._earliest(stores[position])) and timer.due_at <= now:
                heapq.heappush(due, (timer.due_at, position, timer))

        for position in range(len(stores)):
            plan(position)
        while due:
            due_at, position, timer = heapq.heappop(due)
            with stores[position].at(due_at):
                timer.action()
            plan(position)

    def _earliest(self, store: Store) -> Timer | None:
        if store is self._platform:
            return timers.earliest(store)
        # This is the one switch that timers are derived from.
        state = store.touches, store.switches.upcoming_days
        known = self._known.get(store)
        if known is None or known[0] != state:
            known = self._known[store] = state, timers.earliest(store)
        return known[1]
