"""What the tables have in common."""

from datetime import datetime
from typing import Any

from tortoise import fields
from tortoise.models import Model

from billing.records import walls


def belongs_to(model: str, *, db_index: bool = True, **options: Any) -> Any:
    return fields.ForeignKeyField(
        f"billing.{model}", related_name=False, on_delete=fields.RESTRICT, db_index=db_index, **options
    )


def one_of(enum: Any, **options: Any) -> Any:
    return fields.CharEnumField(enum, max_length=32, description="", **options)


def moment(**options: Any) -> Any:
    return fields.DatetimeField(null=True, **options)


class Record(Model):
    id = fields.BigIntField(primary_key=True)

    class Meta:
        abstract = True

    async def save(self, *args: Any, **options: Any) -> None:
        walls.require_inside(self._meta.db_table, self)
        await super().save(*args, **options)

    async def delete(self, *args: Any, **options: Any) -> None:
        walls.require_inside(self._meta.db_table, self)
        await super().delete(*args, **options)


class Owned(Record):
    """One creator's. It is made and found only within their walls."""

    creator: Any = belongs_to("Creator", db_index=False)
    creator_id: int

    class Meta:
        abstract = True

    def __init_subclass__(cls) -> None:
        cls._meta.manager = walls.Walled(cls.__name__.lower(), "creator_id")

    def __init__(self, **columns: Any) -> None:
        super().__init__(creator_id=walls.creator_id(), **columns)


class Due(Owned):
    """A row that the worker comes back to. Its table needs the index `BY_DEADLINE`."""

    lane = fields.CharField(max_length=128, db_index=True)
    """Rows in one lane are worked one at a time, under that lane's lease."""
    due_at: datetime | None = moment(db_index=True)
    wakes = fields.IntField(default=0)
    """Raised by each wake-up, so that one which arrives during a pass is noticed."""
    failures = fields.IntField(default=0, db_index=True)

    class Meta:
        abstract = True


BY_DEADLINE = "creator_id", "due_at"
