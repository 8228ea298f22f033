"""The limit on how fast one bot may send."""

from sandbox.telegram.errors import TooManyRequests


class FloodLimit:
    def __init__(self) -> None:
        self.messages_a_second: int | None = None
        """No limit unless one is set, because a second of the movable clock may last a whole test."""
        self._second = 0
        self._sent = 0

    def spend(self, now_unix: int) -> None:
        if now_unix != self._second:
            self._second, self._sent = now_unix, 0
        if self.messages_a_second is not None and self._sent >= self.messages_a_second:
            raise TooManyRequests(retry_after=1)
        self._sent += 1
