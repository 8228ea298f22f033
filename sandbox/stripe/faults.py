"""Failures and races, arranged in advance for requests that match."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass

from sandbox.stripe.errors import Refusal

CUT = 0


@dataclass(eq=False)
class _Rule:
    method: str
    path_regex: str
    account: str | None

    def matches(self, method: str, path: str, account: str) -> bool:
        aimed = self.account in (None, account)
        return aimed and self.method.upper() == method and re.search(self.path_regex, path) is not None


@dataclass(eq=False)
class Fault(_Rule):
    status: int
    after: bool
    times: int | None

    def refusal(self) -> Refusal:
        if self.status == 429:
            return Refusal("Too many requests.", status=429, code="rate_limit")
        error_type = "api_error" if self.status >= 500 else "invalid_request_error"
        return Refusal(f"The stand-in was told to answer {self.status}.", status=self.status, type=error_type)


@dataclass(eq=False)
class _Hook(_Rule):
    callback: Callable[[], object]


class Faults:
    """A `path_regex` is searched for in the path, so anchor it to match the whole.

    With `account`, only requests with that `Stripe-Account` header match, and with "" only those that have none.
    """

    def __init__(self) -> None:
        self._faults: list[Fault] = []
        self._hooks: list[_Hook] = []

    def add(
        self,
        method: str,
        path_regex: str,
        *,
        status: int = 500,
        after: bool = False,
        times: int | None = 1,
        account: str | None = None,
    ) -> None:
        """With `after`, the call takes effect and its reply is lost. Status 0 cuts the connection."""
        self._faults.append(Fault(method, path_regex, account, status, after, times))

    def before(
        self, method: str, path_regex: str, callback: Callable[[], object], *, account: str | None = None
    ) -> None:
        """Run `callback`, sync or async, once, just before such a request is handled."""
        self._hooks.append(_Hook(method, path_regex, account, callback))

    def clear(self) -> None:
        self._faults.clear()
        self._hooks.clear()

    async def run_hooks(self, method: str, path: str, account: str) -> None:
        due = [hook for hook in self._hooks if hook.matches(method, path, account)]
        self._hooks = [hook for hook in self._hooks if hook not in due]
        for hook in due:
            if inspect.isawaitable(result := hook.callback()):
                await result

    def take(self, method: str, path: str, account: str) -> Fault | None:
        matching = (each for each in self._faults if each.times != 0 and each.matches(method, path, account))
        fault = next(matching, None)
        if fault is not None and fault.times is not None:
            fault.times -= 1
        return fault
