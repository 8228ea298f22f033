"""Stripe rations its reads, so no one person may spend a creator's ration."""

from collections import Counter
from datetime import datetime

from billing.errors import Denied, Why
from billing.records import walls

REQUESTS_A_MINUTE = 60


class Throttle:
    def __init__(self) -> None:
        self._minute: datetime | None = None
        self._requests: Counter[tuple[int, int]] = Counter()

    def count(self, telegram_id: int, now: datetime) -> None:
        if (minute := now.replace(second=0, microsecond=0)) != self._minute:
            self._minute, self._requests = minute, Counter()
        asker = walls.creator_id(), telegram_id
        self._requests[asker] += 1
        if self._requests[asker] > REQUESTS_A_MINUTE:
            raise Denied(Why.TOO_FAST)
