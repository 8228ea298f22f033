"""One bot's Stars: its balance, and every movement of it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from sandbox.telegram.errors import NotPossible
from sandbox.telegram.wire import Json, unix

if TYPE_CHECKING:
    from sandbox.telegram.network import Network
    from sandbox.telegram.stars.charges import Charge
    from sandbox.telegram.stars.pre_checkout import PreCheckoutQuery
    from sandbox.telegram.stars.subscriptions import Subscription


@dataclass(frozen=True)
class Transaction:
    id: str
    at: datetime
    stars: int
    """Negative when they leave the bot."""
    partner: Json

    def to_json(self) -> Json:
        side = "source" if self.stars > 0 else "receiver"
        return {"id": self.id, "amount": abs(self.stars), "date": unix(self.at), side: self.partner}


class Till:
    def __init__(self, network: Network) -> None:
        self.transactions: list[Transaction] = []
        self.charges: dict[str, Charge] = {}
        self.subscriptions: list[Subscription] = []
        self.queries: dict[str, PreCheckoutQuery] = {}
        """Those that are still open."""
        self.listeners: list[Callable[[Transaction], None]] = []
        self._network = network

    @property
    def balance(self) -> int:
        return sum(transaction.stars for transaction in self.transactions)

    def enter(self, id: str, stars: int, partner: Json) -> None:
        self.transactions.append(Transaction(id, self._network.agenda.now(), stars, partner))
        for listener in self.listeners:
            listener(self.transactions[-1])

    def withdraw(self, stars: int) -> None:
        """What the bot's owner does through Fragment."""
        if not 0 < stars <= self.balance:
            raise NotPossible(f"Cannot withdraw {stars} of {self.balance} Stars")
        self.enter(self._network.random_code(32), -stars, {"type": "fragment"})
