"""What keeps an installation going."""

from datetime import datetime

from tortoise import fields

from billing.records.models.base import BY_DEADLINE, Due, Owned, Record, moment


class Lease(Record):
    lane = fields.CharField(max_length=128, unique=True)
    token = fields.CharField(max_length=32)
    expires_at = fields.DatetimeField()


class Leap(Record):
    """A lane that lives ahead of real time, by this much."""

    lane = fields.CharField(max_length=128, unique=True)
    seconds = fields.BigIntField(default=0)


class Installation(Record):
    """One row."""

    public_id = fields.CharField(max_length=32)
    """Marks what we create in Stripe."""
    live = fields.BooleanField()
    """Whether the data is of Stripe's live mode."""
    alive_at = fields.DatetimeField()
    fee_basis_points = fields.IntField(default=0)
    """What the platform takes from a creator who has no fee of their own."""


class BackupLog(Record):
    """One row."""

    made_at: datetime | None = moment()
    """Of any backup, daily or by hand."""
    daily_made_at: datetime | None = moment()
    daily_begun_at: datetime | None = moment()


class Outage(Owned):
    """A time in which this creator's members could not pay."""

    started_at = fields.DatetimeField()
    ended_at = fields.DatetimeField(db_index=True)


class InboxItem(Due):
    """A Telegram update or a Stripe event."""

    key = fields.CharField(max_length=255, unique=True)
    received_at = fields.DatetimeField(db_index=True)
    body: str | None = fields.TextField(null=True)
    """The sealed update, or the id of the charge that an event names. None once nothing is left to do."""

    class Meta:
        indexes = (BY_DEADLINE,)
