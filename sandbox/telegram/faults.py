"""Failures, delays and races that a test arranges for coming calls."""

import asyncio
import inspect
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import TypeVar

from sandbox.telegram.bots import Bot
from sandbox.telegram.errors import ApiError, TooManyRequests

CUT_CONNECTION = 0
ANY_METHOD = "*"


@dataclass(eq=False)
class Aimed:
    method: str
    bot: Bot | None
    times: int | None

    def hits(self, method: str, bot: Bot) -> bool:
        return self.times != 0 and self.method.lower() in (method.lower(), ANY_METHOD) and self.bot in (None, bot)


@dataclass(eq=False)
class Fault(Aimed):
    error: ApiError
    after: bool


@dataclass(eq=False)
class Delay(Aimed):
    seconds: float | None
    released: asyncio.Event = field(default_factory=asyncio.Event)


@dataclass(eq=False)
class Callback(Aimed):
    run: Callable[[], object]


A = TypeVar("A", bound=Aimed)


class Faults:
    """`method` may be "*" for every method. Without `bot`, a fault hits whichever bot calls."""

    def __init__(self) -> None:
        self._faults: list[Fault] = []
        self._delays: list[Delay] = []
        self._callbacks: list[Callback] = []

    def add(
        self,
        method: str,
        *,
        status: int = 500,
        description: str | None = None,
        retry_after: int | None = None,
        after: bool = False,
        times: int | None = 1,
        bot: Bot | None = None,
    ) -> None:
        """Fail the next calls of `method`; with `times=None`, all of them until `clear`.

        With `after`, the call takes effect and only its reply fails. Status 0 cuts the connection, and `retry_after`
        implies 429.
        """
        if retry_after is not None:
            error: ApiError = TooManyRequests(retry_after, description)
        else:
            error = ApiError(status, description or ("" if status == CUT_CONNECTION else HTTPStatus(status).phrase))
        self._faults.append(Fault(method, bot, times, error, after))

    def slow(self, method: str, seconds: float, *, times: int | None = None, bot: Bot | None = None) -> None:
        """Hold calls of `method` for `seconds` of real time before handling them."""
        self._delays.append(Delay(method, bot, times, seconds))

    def hang(self, method: str, *, times: int | None = None, bot: Bot | None = None) -> None:
        """Hold calls of `method` until `clear`. They are then handled, even if the caller has given up."""
        self._delays.append(Delay(method, bot, times, None))

    def before(self, method: str, callback: Callable[[], object], *, bot: Bot | None = None) -> None:
        """Run `callback`, which may be async, just before the next call of `method` is handled."""
        self._callbacks.append(Callback(method, bot, 1, callback))

    def clear(self, *, bot: Bot | None = None) -> None:
        """With `bot`, clear only what was aimed at it."""
        for delay in self._delays:
            if bot in (None, delay.bot):
                delay.released.set()
        self._faults = _not_aimed_at(bot, self._faults)
        self._delays = _not_aimed_at(bot, self._delays)
        self._callbacks = _not_aimed_at(bot, self._callbacks)

    async def run_callbacks(self, method: str, bot: Bot) -> None:
        due = [callback for callback in self._callbacks if callback.hits(method, bot)]
        self._callbacks = [callback for callback in self._callbacks if callback not in due]
        for callback in due:
            if inspect.isawaitable(result := callback.run()):
                await result

    async def hold(self, method: str, bot: Bot) -> None:
        if delay := _take(self._delays, method, bot):
            with suppress(TimeoutError):
                await asyncio.wait_for(delay.released.wait(), delay.seconds)

    def take(self, method: str, bot: Bot) -> Fault | None:
        return _take(self._faults, method, bot)


def _take(arranged: list[A], method: str, bot: Bot) -> A | None:
    found = next((each for each in arranged if each.hits(method, bot)), None)
    if found and found.times is not None:
        found.times -= 1
    return found


def _not_aimed_at(bot: Bot | None, arranged: list[A]) -> list[A]:
    return [each for each in arranged if bot not in (None, each.bot)]
