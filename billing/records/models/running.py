"""What keeps an installation going."""

from datetime import datetime

from tortoise import fields

from billing.records.models.base import Due, Record, moment


class Lease(Record):
    lane = fields.CharField(max_length=128, unique=True)
    token = fields.CharField(max_length=32)
    expires_at = fields.DatetimeField()


class Installation(Record):
    public_id = fields.CharField(max_length=32)
    live = fields.BooleanField()
    alive_at = fields.DatetimeField()
    events_read_at = fields.DatetimeField()
    restored_from: datetime | None = moment()
    """Set by a restore, until everyone who joined after that moment has been found."""


class Outage(Record):
    started_at = fields.DatetimeField()
    ended_at = fields.DatetimeField(db_index=True)


class InboxItem(Due):
    key = fields.CharField(max_length=255, unique=True)
    received_at = fields.DatetimeField(db_index=True)
    body: str | None = fields.TextField(null=True)
