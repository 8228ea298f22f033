"""What a bot asks to be paid for."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING

from sandbox.telegram.wire import Json

if TYPE_CHECKING:
    from sandbox.telegram.bots import Bot

CURRENCY = "XTR"
INVOICE_PREFIX = "https://t.me/$"


@dataclass(eq=False)
class Invoice:
    bot: Bot
    title: str
    description: str
    payload: str
    stars: int
    period: timedelta | None = None

    def order_json(self) -> Json:
        """The fields that a query, a payment and a refund share."""
        return {"currency": CURRENCY, "total_amount": self.stars, "invoice_payload": self.payload}
