"""A half-made offer. A new one starts empty, and an edit starts full with one part cleared."""

from decimal import Decimal
from enum import StrEnum, auto
from typing import Self

from pydantic import BaseModel, Field

from billing.rules.money import Money, PriceFault, Term, chargeable, read_currency, read_price
from billing.selling import offers, plans
from billing.selling.offer_views import OfferView


class Question(StrEnum):
    NAME = auto()
    CHATS = auto()
    AMOUNT = auto()
    CURRENCY = auto()
    INTERVAL = auto()
    DAYS = auto()


class Form(BaseModel):
    code: str = Field(default_factory=offers.new_code)
    is_edit: bool = False
    name: str | None = None
    chat_ids: list[int] = []
    chats_done: bool = False
    needs_plan: bool = True
    instead_of: int | None = None
    amount: Decimal | None = None
    currency: str | None = None
    only_currency: str | None = None
    """That of the plans which stay on sale beside this one."""
    price: Money | None = None
    is_pass: bool = False
    term: Term | None = None

    @classmethod
    def to_edit(cls, offer: OfferView, **changes: object) -> Self:
        chat_ids = [chat.id for chat in offer.chats]
        full = cls(code=offer.code, is_edit=True, name=offer.name, chat_ids=chat_ids, chats_done=True, needs_plan=False)
        return full.model_copy(update=changes)

    @classmethod
    def for_plan(cls, offer: OfferView, instead_of: int | None = None, term: Term | None = None) -> Self:
        only = offer.currency if any(plan.id != instead_of for plan in offer.plans) else None
        return cls.to_edit(
            offer, needs_plan=True, instead_of=instead_of, term=term, currency=offer.currency, only_currency=only
        )

    def next_step(self) -> Question | offers.Draft:
        if self.name is None:
            return Question.NAME
        if not self.chats_done:
            return Question.CHATS
        if not self.needs_plan:
            return offers.Draft(self.code, self.name, self.chat_ids, None)
        if self.price is None:
            return Question.AMOUNT if self.amount is None else Question.CURRENCY
        if self.term is None:
            return Question.DAYS if self.is_pass else Question.INTERVAL
        return offers.Draft(self.code, self.name, self.chat_ids, plans.Draft(self.price, self.term, self.instead_of))

    def take_amount(self, text: str) -> PriceFault | plans.PlanFault | None:
        typed = read_price(text, usual=self.currency)
        if isinstance(typed, PriceFault):
            return typed
        if self.only_currency not in (None, typed.currency):
            return plans.PlanFault.OTHER_CURRENCY
        self.amount, self.currency = typed.amount, typed.currency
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
