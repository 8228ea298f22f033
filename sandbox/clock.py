"""The time that the stand-ins and the product share."""

from datetime import UTC, datetime


class MovableClock:
    """Stands still until it is moved, and only moves forward."""

    def __init__(self, start: datetime | None = None) -> None:
        self._now = (start or datetime.now(UTC)).replace(microsecond=0)

    def now(self) -> datetime:
        return self._now

    def unix(self) -> int:
        return int(self._now.timestamp())

    async def sleep(self, seconds: float) -> None:
        """Waiting would not move it, so nobody waits."""

    def move_to(self, moment: datetime) -> None:
        self._now = max(self._now, moment)
