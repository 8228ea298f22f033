"""A half-made offer. A new one starts empty, and an edit starts full with one part cleared."""

from decimal import Decimal
from enum import StrEnum, auto
from typing import Self

from pydantic import BaseModel, Field

from billing import offers
from billing.rules.money import Interval, Money, PriceFault, chargeable, read_currency, read_price
from billing.views import OfferView
from handlers.buttons import Edit


class Question(StrEnum):
    NAME = auto()
    CHATS = auto()
    AMOUNT = auto()
    CURRENCY = auto()
    INTERVAL = auto()


class Form(BaseModel):
    code: str = Field(default_factory=offers.new_code)
    is_edit: bool = False
    name: str | None = None
    chat_ids: list[int] = []
    chats_done: bool = False
    amount: Decimal | None = None
    currency: str | None = None
    price: Money | None = None
    interval: Interval | None = None

    @classmethod
    def to_edit(cls, offer: OfferView, part: Edit) -> Self:
        return cls(
            code=offer.code,
            is_edit=True,
            name=None if part is Edit.NAME else offer.name,
            chat_ids=[chat.id for chat in offer.chats],
            chats_done=part is not Edit.CHATS,
            price=None if part is Edit.PRICE else offer.plan.price,
            interval=None if part is Edit.PRICE else offer.plan.interval,
        )

    def next_step(self) -> Question | offers.Draft:
        if self.name is None:
            return Question.NAME
        if not self.chats_done:
            return Question.CHATS
        if self.price is None:
            return Question.AMOUNT if self.amount is None else Question.CURRENCY
        if self.interval is None:
            return Question.INTERVAL
        return offers.Draft(self.code, self.name, self.chat_ids, self.price, self.interval)

    def take_amount(self, text: str) -> PriceFault | None:
        typed = read_price(text)
        if isinstance(typed, PriceFault):
            return typed
        self.amount, self.currency = typed.amount, typed.currency or self.currency
        return self._take_price()

    def take_currency(self, text: str) -> PriceFault | None:
        self.currency = read_currency(text)
        return self._take_price() if self.currency else PriceFault.UNKNOWN_CURRENCY

    def _take_price(self) -> PriceFault | None:
        if self.amount is None or self.currency is None:
            return None
        price, self.amount = chargeable(self.amount, self.currency), None
        if isinstance(price, PriceFault):
            return price
        self.price = price
        return None
