"""Access that is given away by a link."""

from datetime import datetime

from tortoise import fields

from billing.records.models.base import Owned, belongs_to, moment
from billing.records.models.memberships import Membership
from billing.records.models.people import Person
from billing.records.models.selling import Offer


class Gift(Owned):
    offer: Offer = belongs_to("Offer")
    giver: Person = belongs_to("Person")
    token = fields.CharField(max_length=32, unique=True)
    """The secret in its link."""
    key = fields.CharField(max_length=32)
    """Names the button that made it, so that a double tap makes one."""
    span = fields.TimeDeltaField(null=True)
    """None is for good."""
    made_at = fields.DatetimeField()
    revoked_at: datetime | None = moment()
    membership: Membership | None = belongs_to("Membership", null=True)
    """Of whoever claimed it."""

    offer_id: int
    membership_id: int | None

    class Meta:
        unique_together = (("key", "creator"),)
