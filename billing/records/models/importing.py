"""A list that has been accepted, while it is being brought in."""

from typing import Any

from tortoise import fields

from billing.records.models.base import Owned


class ListPart(Owned):
    """As many members as one short transaction can take. That transaction deletes it."""

    actor_id: int | None = fields.BigIntField(null=True)
    entries: Any = fields.JSONField()
