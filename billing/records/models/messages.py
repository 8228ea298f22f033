"""What people are told, and the holds that they are told of."""

from datetime import datetime
from typing import Any

from tortoise import fields

from billing.ports import Reason
from billing.records.models.base import BY_DEADLINE, Due, Owned, belongs_to, moment, one_of
from billing.records.models.memberships import Membership
from billing.records.models.people import Person
from billing.records.models.selling import Chat, Offer
from billing.rules.notices import NoticeKind
from billing.views import AlertKind, HoldReason, Resolution


class Notice(Due):
    membership: Membership = belongs_to("Membership")
    kind: NoticeKind = one_of(NoticeKind)
    key = fields.CharField(max_length=255, null=True)
    card: Any = fields.JSONField(null=True)
    sent_at: datetime | None = moment()
    reported_at: datetime | None = moment()
    """When the creator was told that it could not be delivered."""
    emailed_at: datetime | None = moment()

    membership_id: int

    class Meta:
        unique_together = (("membership", "kind", "key"),)
        indexes = (BY_DEADLINE,)


class Hold(Owned):
    offer: Offer | None = belongs_to("Offer", null=True)
    """None for all of the creator's."""
    reason: HoldReason = one_of(HoldReason)
    open_key = fields.CharField(max_length=128, null=True, unique=True)
    placed_at = fields.DatetimeField()
    lifted_at: datetime | None = moment()

    offer_id: int | None


class AlertGroup(Owned):
    """One kind of alert, with one cause, in one chat or offer."""

    kind: AlertKind = one_of(AlertKind)
    reason: Reason | None = one_of(Reason, null=True)
    detail = fields.TextField(default="")
    chat: Chat | None = belongs_to("Chat", null=True)
    offer: Offer | None = belongs_to("Offer", null=True)
    changes = fields.IntField(default=0)
    changes_shown = fields.IntField(default=0)
    shown_at: datetime | None = moment()
    announced_at: datetime | None = moment()
    """When it last called for a new message. None while no message stands for it."""
    announcements = fields.IntField(default=0)
    messages: Any = fields.JSONField(default=dict)
    """By each reader's Telegram id: their message's id, and which announcement it was."""
    most_open = fields.IntField(default=0)
    gifts_of_time = fields.IntField(default=0)
    """How often they were all given time, so that a double tap gives it once."""

    chat_id: int | None


class Alert(Due):
    kind: AlertKind = one_of(AlertKind)
    open_key = fields.CharField(max_length=128, null=True, unique=True)
    """Names the problem while it is open, so that it is raised once."""
    chat: Chat | None = belongs_to("Chat", null=True)
    person: Person | None = belongs_to("Person", null=True)
    membership: Membership | None = belongs_to("Membership", null=True)
    hold: Hold | None = belongs_to("Hold", null=True)
    group: AlertGroup | None = belongs_to("AlertGroup", null=True)
    reason: Reason | None = one_of(Reason, null=True)
    detail = fields.TextField(default="")
    raised_at = fields.DatetimeField()
    """Or last raised again."""
    resolution: Resolution | None = one_of(Resolution, null=True)
    resolved_at: datetime | None = moment()
    announcements = fields.IntField(default=1)
    """How many times each of the team should have heard of it."""
    folded = fields.IntField(default=0)
    """How many of those were left to its group's message."""
    last_gift_of_time: int | None = fields.IntField(null=True)
    """Which of its group's it last had."""
    messages: Any = fields.JSONField(default=dict)
    """The ids of the messages that carried it, by each reader's Telegram id."""

    chat_id: int | None
    person_id: int | None
    membership_id: int | None
    group_id: int | None

    class Meta:
        indexes = (BY_DEADLINE,)
