"""What the figures need, and the present state of a membership no longer shows."""

from datetime import datetime

from tortoise import fields

from billing.figures.values import Reach
from billing.records.models.base import Owned, belongs_to, moment, one_of
from billing.records.models.memberships import Membership
from billing.records.models.people import Person
from billing.records.models.selling import Offer
from billing.rules.declines import DeclineClass
from billing.rules.state import Ending
from billing.views import LeaveReason


class Stay(Owned):
    """One unbroken run of access."""

    membership: Membership = belongs_to("Membership")
    offer: Offer = belongs_to("Offer")
    source = fields.CharField(max_length=32)
    began_at = fields.DatetimeField()

    currency = fields.CharField(max_length=3)
    yearly_minor = fields.BigIntField(default=0)
    """What its renewals bring in a year, which unlike a month's share is a whole number on every plan."""
    on_trial = fields.BooleanField(default=False)
    leaving = fields.BooleanField(default=False)

    ended_at: datetime | None = moment(db_index=True)
    ending: Ending | None = one_of(Ending, null=True)
    leave_reason: LeaveReason | None = one_of(LeaveReason, null=True)
    """Until they come back the membership's is the one to read, since it can be given late."""
    decline: DeclineClass | None = one_of(DeclineClass, null=True)
    reach: Reach | None = one_of(Reach, null=True)
    unpaid_seconds = fields.BigIntField(default=0)
    unpaid_minor = fields.BigIntField(default=0)
    came_back = fields.BooleanField(default=False)

    offer_id: int


class Shift(Owned):
    """How far the totals moved in one day, so that none is counted member by member."""

    offer: Offer = belongs_to("Offer")
    day = fields.IntField()
    """The ordinal of the date in UTC."""
    source = fields.CharField(max_length=32)
    currency = fields.CharField(max_length=3)
    joined = fields.IntField()
    members = fields.IntField()
    on_trial = fields.IntField()
    leaving = fields.IntField()
    yearly_minor = fields.BigIntField()

    class Meta:
        unique_together = (("day", "offer", "source", "currency"),)


class Digest(Owned):
    """This week's digest has been seen to for this owner."""

    person: Person = belongs_to("Person")
    monday = fields.IntField()
    """The ordinal of the date on which it fell due."""

    class Meta:
        unique_together = (("person", "monday"),)
