"""A half-made promo code."""

from datetime import datetime

from pydantic import BaseModel, Field

from billing.rules.discounts import Discount
from billing.rules.money import Money
from billing.selling import offers
from billing.selling.campaigns import Campaign
from handlers.screens.promos import Question


class Form(BaseModel):
    offer_code: str
    key: str = Field(default_factory=offers.new_code)
    unanswered: list[Question]
    code: str = ""
    off: Money | int = 0
    for_ever: bool = False
    most_uses: int | None = None
    expires_at: datetime | None = None

    def next_step(self) -> Question | Campaign:
        if self.unanswered:
            return self.unanswered[0]
        discount = Discount(self.off, self.for_ever)
        return Campaign(self.key, self.offer_code, self.code, discount, self.most_uses, self.expires_at)
