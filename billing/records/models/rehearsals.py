"""The rehearsal that is under way. Its row goes when it ends."""

from datetime import datetime
from typing import Any

from tortoise import fields

from billing.records.models.base import BY_DEADLINE, Due, belongs_to, moment, one_of
from billing.records.models.people import Person
from billing.records.models.selling import Offer
from billing.rehearsal.values import Finale, RehearsalStep, Snag


class Rehearsal(Due):
    offer: Offer = belongs_to("Offer")
    owner: Person = belongs_to("Person")
    guest: Person | None = belongs_to("Person", null=True)
    """The second account, once it has used the link."""
    token = fields.CharField(max_length=32, unique=True)
    clock_id = fields.CharField(max_length=255)
    target_at: datetime | None = moment()
    """Where the test clock is going, until the guest's lane has followed it there."""
    heard: Any = fields.JSONField(default=list)
    """The types of the test clock's events that have come by webhook since it last set off."""
    step: RehearsalStep = one_of(RehearsalStep, default=RehearsalStep.LINK)
    snag: Snag | None = one_of(Snag, null=True)
    waiting_since = fields.DatetimeField()
    told = fields.BooleanField(default=False)
    """The owner has been told of the snag."""
    flawed = fields.BooleanField(default=False)
    finale: Finale | None = one_of(Finale, null=True)
    """Once this is set, only the clearing up is left."""
    chats_left: Any = fields.JSONField(default=list)

    offer_id: int
    owner_id: int
    guest_id: int | None

    class Meta:
        indexes = (BY_DEADLINE,)
