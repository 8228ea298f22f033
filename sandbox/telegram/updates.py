"""One bot's queue of updates, and the long poll that waits on it."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from sandbox.telegram.errors import ApiError, Conflict
from sandbox.telegram.wire import Json

UPDATE_LIFETIME = timedelta(hours=24)
QUERY_LIFETIME = timedelta(seconds=150)
QUERY_KINDS = frozenset({"callback_query", "pre_checkout_query"})
DEFAULT_KINDS = QUERY_KINDS | {"message", "chat_join_request", "my_chat_member", "managed_bot", "subscription"}
PAUSE_BETWEEN_POLLS_SECONDS = 5


@dataclass(frozen=True)
class Queued:
    update: Json
    expires_at: datetime


class UpdateQueue:
    def __init__(self, now: Callable[[], datetime], first_id: int) -> None:
        self.allowed: list[str] = []
        self._now = now
        self._next_id = first_id
        self._queued: dict[int, Queued] = {}
        # Resolves to the error that terminates the poll, or to None if it should answer.
        self._poll: asyncio.Future[ApiError | None] | None = None
        self._polled_until = 0.0
        self._closed = False

    @property
    def is_polled(self) -> bool:
        """Measured in real time, because that is what a poller spends between two calls."""
        return self._poll is not None or time.monotonic() < self._polled_until

    def allow(self, kinds: list[str] | None) -> None:
        """None keeps the last choice, and an empty list restores the default."""
        if kinds is not None:
            self.allowed = kinds

    def emit(self, kind: str, payload: Json) -> None:
        """An event that the bot has not asked for at this moment is gone for good."""
        if kind in (self.allowed or DEFAULT_KINDS):
            self.put({kind: payload})

    def put(self, update: Json) -> None:
        lifetime = QUERY_LIFETIME if QUERY_KINDS & update.keys() else UPDATE_LIFETIME
        self._queued[self._next_id] = Queued({**update, "update_id": self._next_id}, self._now() + lifetime)
        self._next_id += 1
        self._end_poll(None)

    def waiting(self) -> list[Json]:
        if not self._queued:
            return []
        now = self._now()
        self._queued = {key: queued for key, queued in self._queued.items() if now < queued.expires_at}
        return [queued.update for queued in self._queued.values()]

    def confirm(self, update_id: int) -> None:
        self._queued.pop(update_id, None)

    def drop_all(self) -> None:
        self._queued.clear()

    async def poll(self, offset: int, limit: int, wait_seconds: int) -> list[Json]:
        self.terminate_poll("terminated by other getUpdates request; make sure that only one bot instance is running")
        self._confirm_before(offset)
        if wait_seconds > 0 and not self._closed and not self.waiting():
            await self._wait(wait_seconds)
        self._polled_until = time.monotonic() + PAUSE_BETWEEN_POLLS_SECONDS
        return self.waiting()[:limit]

    def terminate_poll(self, reason: str) -> None:
        self._end_poll(Conflict(reason))

    def refuse_poll(self, error: ApiError) -> None:
        self._end_poll(error)

    def close(self) -> None:
        self._closed = True
        self._end_poll(None)

    def _confirm_before(self, offset: int) -> None:
        ids = [update["update_id"] for update in self.waiting()]
        for update_id in ids[:offset] if offset < 0 else [each for each in ids if each < offset]:
            self.confirm(update_id)

    async def _wait(self, seconds: int) -> None:
        poll = self._poll = asyncio.get_running_loop().create_future()
        await asyncio.wait([poll], timeout=seconds)
        if self._poll is poll:
            self._poll = None
        if poll.done() and (error := poll.result()):
            raise error

    def _end_poll(self, error: ApiError | None) -> None:
        if self._poll:
            self._poll.set_result(error)
            self._poll = None
            # The poller is still there while its answer is on the way.
            self._polled_until = time.monotonic() + PAUSE_BETWEEN_POLLS_SECONDS
