"""Subscriptions that the creator sold without us."""

from datetime import datetime
from typing import Any

from tortoise import fields

from billing.adopting.values import Health, Stage, Tie
from billing.records.models.base import BY_DEADLINE, Due, Owned, belongs_to, one_of
from billing.records.models.people import Person
from billing.records.models.selling import Offer, Plan


class Adoption(Due):
    """One run of /adopt."""

    offer: Offer = belongs_to("Offer")
    actor_id = fields.BigIntField()
    begun_at = fields.DatetimeField()
    stage: Stage = one_of(Stage, default=Stage.CHOOSING)
    prices: Any = fields.JSONField()
    picked: Any = fields.JSONField(default=list)
    trusts_user_id = fields.BooleanField(default=False)
    edition = fields.IntField(default=0)
    """Raised by each preview, so that an older one's button confirms nothing."""
    prices_read = fields.IntField(default=0)
    cursor: str | None = fields.TextField(null=True)
    tally: Any = fields.JSONField(default=dict)
    payers: Any = fields.JSONField(default=list)
    """Digests of those counted so far, by which a preview finds duplicates."""

    offer_id: int

    class Meta:
        indexes = (BY_DEADLINE,)


class Adoptee(Owned):
    """An adopted subscription, in one offer."""

    offer: Offer = belongs_to("Offer")
    plan: Plan = belongs_to("Plan")
    subscription_id = fields.CharField(max_length=255)
    customer_id = fields.CharField(max_length=255, db_index=True)
    name = fields.TextField(default="")
    """Once it is tied, this and the address are kept with the person instead."""
    email: str | None = fields.TextField(null=True)
    mailbox = fields.CharField(max_length=64, null=True, db_index=True)
    """A digest of the address, in one letter case."""
    searchable = fields.TextField(default="")
    """The name and the address, folded."""
    health: Health = one_of(Health)
    token = fields.CharField(max_length=32, unique=True)
    """The secret in its claim link."""
    tie: Tie = one_of(Tie, default=Tie.UNCLAIMED, db_index=True)
    person: Person | None = belongs_to("Person", null=True)
    is_news = fields.BooleanField(default=False)
    """The owners have yet to hear that it needs claiming, or is a duplicate."""

    offer_id: int
    plan_id: int
    person_id: int | None

    class Meta:
        unique_together = (("subscription_id", "offer"),)


class Look(Due):
    """Something has happened to a customer who may hold an adopted price."""

    customer_id = fields.CharField(max_length=255)

    class Meta:
        unique_together = (("customer_id", "creator"),)
        indexes = (BY_DEADLINE,)


class ClaimCode(Due):
    """A request for a code, whether or not any adoptee has the address."""

    person: Person | None = belongs_to("Person", null=True)
    """None once they have erased their data, which must not reset the address's limit."""
    mailbox = fields.CharField(max_length=64, db_index=True)
    asked_at: datetime = fields.DatetimeField()
    digest = fields.CharField(max_length=64, null=True)
    """Of the code, once one has been sent."""
    tries_left = fields.IntField()

    person_id: int | None

    class Meta:
        indexes = (BY_DEADLINE,)
