"""Failures and races that a test arranges for coming calls."""

import inspect
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus

from sandbox.telegram.errors import ApiError

CUT_CONNECTION = 0


@dataclass
class Fault:
    error: ApiError
    after: bool
    times: int | None


class Faults:
    def __init__(self) -> None:
        self._faults: defaultdict[str, list[Fault]] = defaultdict(list)
        self._callbacks: defaultdict[str, list[Callable[[], object]]] = defaultdict(list)

    def add(
        self,
        method: str,
        *,
        status: int = 500,
        description: str | None = None,
        retry_after: int | None = None,
        after: bool = False,
        times: int | None = 1,
    ) -> None:
        """Fail the next calls of `method`; with `times=None`, all of them until `clear`.

        With `after`, the call takes effect and only its reply fails. Status 0 cuts the connection, and `retry_after`
        implies 429.
        """
        if retry_after is not None:
            error = ApiError(429, description or f"Too Many Requests: retry after {retry_after}", retry_after)
        else:
            error = ApiError(status, description or ("" if status == CUT_CONNECTION else HTTPStatus(status).phrase))
        self._faults[method.lower()].append(Fault(error, after, times))

    def before(self, method: str, callback: Callable[[], object]) -> None:
        """Run `callback`, which may be async, just before the next call of `method` is handled."""
        self._callbacks[method.lower()].append(callback)

    def clear(self) -> None:
        self._faults.clear()
        self._callbacks.clear()

    async def run_callbacks(self, method: str) -> None:
        for callback in self._callbacks.pop(method.lower(), []):
            if inspect.isawaitable(result := callback()):
                await result

    def take(self, method: str) -> Fault | None:
        fault = next((fault for fault in self._faults[method.lower()] if fault.times != 0), None)
        if fault and fault.times is not None:
            fault.times -= 1
        return fault
