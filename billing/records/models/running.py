"""What keeps an installation going."""

from tortoise import fields

from billing.records.models.base import BY_DEADLINE, Due, Owned, Record


class Lease(Record):
    lane = fields.CharField(max_length=128, unique=True)
    token = fields.CharField(max_length=32)
    expires_at = fields.DatetimeField()


class Installation(Record):
    public_id = fields.CharField(max_length=32)
    live = fields.BooleanField()
    alive_at = fields.DatetimeField()
    fee_basis_points = fields.IntField(default=0)
    """What the platform takes from a creator who has no fee of their own."""


class Outage(Owned):
    """A time in which this creator's members could not pay."""

    started_at = fields.DatetimeField()
    ended_at = fields.DatetimeField(db_index=True)


class InboxItem(Due):
    key = fields.CharField(max_length=255, unique=True)
    received_at = fields.DatetimeField(db_index=True)
    body: str | None = fields.TextField(null=True)

    class Meta:
        indexes = (BY_DEADLINE,)
