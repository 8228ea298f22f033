"""What is on sale."""

from datetime import datetime
from typing import Any

from tortoise import fields

from billing.records.models.base import Owned, belongs_to, moment, one_of
from billing.rules.money import Interval, Money, Term
from billing.rules.state import Debits
from billing.views import Ways


class Chat(Owned):
    """It is guarded by its creator's bot."""

    telegram_id = fields.BigIntField()
    title = fields.TextField()
    is_channel = fields.BooleanField()
    can_invite = fields.BooleanField()
    can_ban = fields.BooleanField()
    forgotten = fields.BooleanField(default=False)
    """It is no longer guarded. The row stays for the seats and timelines that name it."""

    class Meta:
        unique_together = (("telegram_id", "creator"),)


class Offer(Owned):
    code = fields.CharField(max_length=32, unique=True)
    name = fields.TextField()
    is_open = fields.BooleanField(default=True)
    watching = fields.BooleanField(default=True)
    """Whoever is moved in starts watched."""
    policies: Any = fields.JSONField(default=dict)
    debits: Debits = one_of(Debits, default=Debits.OFF)
    ways: Ways = one_of(Ways, default=Ways.CARDS)
    star_prices: Any = fields.JSONField(default=dict)
    """By the key of a plan's term, so that one outlasts a change of the price by card."""
    trial_days = fields.IntField(default=0)
    description = fields.TextField(default="")
    picture = fields.TextField(default="")
    """Telegram's id for the photo."""
    welcome = fields.TextField(default="")
    terms = fields.TextField(default="")
    support = fields.TextField(default="")
    instructions = fields.TextField(default="")
    """How to pay outside."""
    stripe_product_id = fields.CharField(max_length=255)


class Cover(Owned):
    """This offer includes this chat."""

    offer: Offer = belongs_to("Offer")
    chat: Chat = belongs_to("Chat")
    offer_id: int
    chat_id: int

    class Meta:
        unique_together = (("offer", "chat"),)


class Plan(Owned):
    offer: Offer = belongs_to("Offer")
    amount_minor = fields.BigIntField()
    currency = fields.CharField(max_length=3)
    interval: Interval | None = one_of(Interval, null=True)
    """None for a single payment."""
    days: int | None = fields.IntField(null=True)
    """The length of a pass. A single payment with none is for life."""
    on_sale = fields.BooleanField(default=True)
    discounted = fields.BooleanField(default=False)
    """It was never on sale: it is what a promo code made of a plan that was."""
    adopted = fields.BooleanField(default=False)
    """It was never on sale: its price is one that the creator made."""
    stripe_price_id = fields.CharField(max_length=255)
    offer_id: int

    class Meta:
        unique_together = (("stripe_price_id", "offer"),)

    @property
    def price(self) -> Money:
        return Money(self.amount_minor, self.currency)

    @property
    def term(self) -> Term:
        return Term(self.interval, self.days)


class Promo(Owned):
    offer: Offer = belongs_to("Offer")
    key = fields.CharField(max_length=32, unique=True)
    """Stands for it in links and buttons, which cannot carry every alphabet."""
    code = fields.CharField(max_length=32)
    discount: Any = fields.JSONField()
    most_uses: int | None = fields.IntField(null=True)
    expires_at: datetime | None = moment()
    ended = fields.BooleanField(default=False)
    stripe_coupon_id = fields.CharField(max_length=255, null=True)
    offer_id: int


class Redemption(Owned):
    """A member's use of a code, which is reserved while they check out."""

    promo: Promo = belongs_to("Promo")
    membership: Any = belongs_to("Membership")
    redeemed_at: datetime | None = moment()
    promo_id: int
    membership_id: int

    class Meta:
        unique_together = (("promo", "membership"),)
