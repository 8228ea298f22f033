"""Payments in Stars. Telegram cannot be asked about a subscription, so these rows are the collector's books."""

from datetime import datetime

from tortoise import fields

from billing.records.models.base import Owned, belongs_to, moment
from billing.records.models.memberships import Membership
from billing.records.models.selling import Plan


class StarSubscription(Owned):
    membership: Membership = belongs_to("Membership")
    plan: Plan = belongs_to("Plan")
    payload = fields.CharField(max_length=128, db_index=True)
    """All that Telegram's news of it carries. A bill that is paid twice makes two with one payload."""
    first_charge_id = fields.TextField()
    began_at = fields.DatetimeField()
    renews_at = fields.DatetimeField()
    failed_at: datetime | None = moment()
    ended_at: datetime | None = moment()
    """When anyone stopped it from renewing."""
    unpaid = fields.BooleanField(default=False)
    """We stopped it for want of payment."""
    final = fields.BooleanField(default=False)
    """We stopped it, and the member cannot resume it."""

    membership_id: int
    plan_id: int


class StarPayment(Owned):
    membership: Membership = belongs_to("Membership")
    plan: Plan = belongs_to("Plan")
    subscription: StarSubscription | None = belongs_to("StarSubscription", null=True)
    reference = fields.CharField(max_length=64, unique=True)
    """Stands for the charge's id, which has no stated length."""
    charge_id = fields.TextField()
    payload = fields.CharField(max_length=128, db_index=True)
    stars = fields.IntField()
    renewal = fields.BooleanField(default=False)
    paid_at = fields.DatetimeField()
    starts_at = fields.DatetimeField()
    placed = fields.BooleanField(default=False)
    """Its first review has put `starts_at` after the time that was held."""
    refunded_at: datetime | None = moment()

    membership_id: int
    plan_id: int
    subscription_id: int | None
