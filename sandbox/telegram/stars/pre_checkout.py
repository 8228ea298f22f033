"""Asking a bot whether it will take a payment."""

from __future__ import annotations

from collections.abc import Callable
from datetime import timedelta
from typing import TYPE_CHECKING, Literal

from sandbox.telegram.stars.invoices import Invoice

if TYPE_CHECKING:
    from sandbox.telegram.network import Network
    from sandbox.telegram.users import User

Verdict = Literal["approved", "refused", "timed_out"]

TIME_TO_ANSWER = timedelta(seconds=10)


class PreCheckoutQuery:
    def __init__(self, network: Network, user: User, invoice: Invoice, then: Callable[[Verdict], None]) -> None:
        self.id = str(network.random.getrandbits(63))
        self.deadline = network.agenda.now() + TIME_TO_ANSWER
        self.error: str | None = None
        self._bot = bot = invoice.bot
        self._then = then
        self._timer = network.agenda.plan(self.deadline, lambda: self._close("timed_out"))
        bot.till.queries[self.id] = self
        bot.meet(user)
        bot.updates.emit("pre_checkout_query", {"id": self.id, "from": user.to_json(), **invoice.order_json()})

    def approve(self) -> None:
        self._close("approved")

    def refuse(self, error: str) -> None:
        self.error = error
        self._close("refused")

    def _close(self, verdict: Verdict) -> None:
        self._timer.cancelled = True
        del self._bot.till.queries[self.id]
        self._then(verdict)
