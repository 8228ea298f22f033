"""What the tables have in common."""

from datetime import datetime
from typing import Any

from tortoise import fields
from tortoise.models import Model


def belongs_to(model: str, **options: Any) -> Any:
    return fields.ForeignKeyField(
        f"billing.{model}", related_name=False, on_delete=fields.RESTRICT, db_index=True, **options
    )


def one_of(enum: Any, **options: Any) -> Any:
    return fields.CharEnumField(enum, max_length=32, description="", **options)


def moment(**options: Any) -> Any:
    return fields.DatetimeField(null=True, **options)


class Record(Model):
    id = fields.BigIntField(primary_key=True)

    class Meta:
        abstract = True


class Due(Record):
    """A row that the worker comes back to."""

    lane = fields.CharField(max_length=128, db_index=True)
    """Rows in one lane are worked one at a time, under that lane's lease."""
    due_at: datetime | None = moment(db_index=True)
    wakes = fields.IntField(default=0)
    """Raised by each wake-up, so that one which arrives during a pass is noticed."""
    failures = fields.IntField(default=0, db_index=True)

    class Meta:
        abstract = True
