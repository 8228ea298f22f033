"""The schema. Nothing cascades: on SQLite a migration that rebuilds a table would delete the children silently."""

from datetime import datetime
from typing import Any

from tortoise import fields
from tortoise.models import Model

from billing.ports import Reason
from billing.rules.actions import Cause, Outcome
from billing.rules.declines import DeclineClass
from billing.rules.money import Interval
from billing.rules.notices import NoticeKind
from billing.rules.seats import Presence, Wanted
from billing.rules.state import Debits, Ending, Standing, Wish
from billing.views import AlertKind, HoldReason, Resolution


def _belongs_to(model: str, **options: Any) -> Any:
    return fields.ForeignKeyField(
        f"billing.{model}", related_name=False, on_delete=fields.RESTRICT, db_index=True, **options
    )


def _one_of(enum: Any, **options: Any) -> Any:
    return fields.CharEnumField(enum, max_length=32, description="", **options)


def _moment(**options: Any) -> Any:
    return fields.DatetimeField(null=True, **options)


class Record(Model):
    id = fields.BigIntField(primary_key=True)

    class Meta:
        abstract = True


class Due(Record):
    """A row that the worker comes back to."""

    lane = fields.CharField(max_length=128, db_index=True)
    """Rows in one lane are worked one at a time, under that lane's lease."""
    due_at: datetime | None = _moment(db_index=True)
    wakes = fields.IntField(default=0)
    """Raised by each wake-up, so that one which arrives during a pass is noticed."""
    failures = fields.IntField(default=0, db_index=True)

    class Meta:
        abstract = True


class Lease(Record):
    lane = fields.CharField(max_length=128, unique=True)
    token = fields.CharField(max_length=32)
    expires_at = fields.DatetimeField()


class Installation(Record):
    public_id = fields.CharField(max_length=32)
    live = fields.BooleanField()
    alive_at = fields.DatetimeField()
    events_read_at = fields.DatetimeField()
    restored_from: datetime | None = _moment()
    """Set by a restore, until everyone who joined after that moment has been found."""


class Outage(Record):
    started_at = fields.DatetimeField()
    ended_at = fields.DatetimeField(db_index=True)


class InboxItem(Due):
    key = fields.CharField(max_length=255, unique=True)
    received_at = fields.DatetimeField(db_index=True)
    body: str | None = fields.TextField(null=True)


class Person(Record):
    telegram_id = fields.BigIntField(unique=True)
    name = fields.TextField(default="")
    username: str | None = fields.TextField(null=True)
    language = fields.CharField(max_length=35, default="en")
    email: str | None = fields.TextField(null=True)


class Unreachable(Record):
    """This bot cannot message this person."""

    person: Person = _belongs_to("Person")
    bot_id = fields.BigIntField()
    reason: Reason = _one_of(Reason)

    class Meta:
        unique_together = (("person", "bot_id"),)


class Creator(Record):
    stripe_account = fields.CharField(max_length=255, default="", unique=True)
    """The account that their Stripe ids belong to. Empty for the one that owns our key."""


class Owner(Record):
    creator: Creator = _belongs_to("Creator")
    person: Person = _belongs_to("Person")
    creator_id: int

    class Meta:
        unique_together = (("creator", "person"),)


class Chat(Record):
    creator: Creator = _belongs_to("Creator")
    bot_id = fields.BigIntField()
    telegram_id = fields.BigIntField(unique=True)
    title = fields.TextField()
    is_channel = fields.BooleanField()
    can_invite = fields.BooleanField()
    can_ban = fields.BooleanField()
    forgotten = fields.BooleanField(default=False)
    creator_id: int


class Offer(Record):
    creator: Creator = _belongs_to("Creator")
    code = fields.CharField(max_length=32, unique=True)
    name = fields.TextField()
    is_open = fields.BooleanField(default=True)
    policies: Any = fields.JSONField(default=dict)
    debits: Debits = _one_of(Debits, default=Debits.OFF)
    stripe_product_id = fields.CharField(max_length=255)
    creator_id: int


class Cover(Record):
    """This offer includes this chat."""

    offer: Offer = _belongs_to("Offer")
    chat: Chat = _belongs_to("Chat")
    offer_id: int
    chat_id: int

    class Meta:
        unique_together = (("offer", "chat"),)


class Plan(Record):
    """An offer's newest plan is the one on sale."""

    offer: Offer = _belongs_to("Offer")
    amount_minor = fields.BigIntField()
    currency = fields.CharField(max_length=3)
    interval: Interval = _one_of(Interval)
    stripe_price_id = fields.CharField(max_length=255)


class Membership(Due):
    creator: Creator = _belongs_to("Creator")
    person: Person = _belongs_to("Person")
    offer: Offer = _belongs_to("Offer")
    plan: Plan = _belongs_to("Plan")
    stripe_customer_id = fields.CharField(max_length=255, null=True, db_index=True)
    stripe_setup_id = fields.CharField(max_length=255, null=True)
    setup_choices: Any = fields.JSONField(null=True)
    """What the member asked for with that card, to take effect once it is saved."""
    link_serial = fields.IntField(default=0)

    standing: Standing = _one_of(Standing, default=Standing.PENDING)
    end_reason: Ending | None = _one_of(Ending, null=True)
    paid_through: datetime | None = _moment()
    credited_until: datetime | None = _moment()
    access_until: datetime | None = _moment()
    renews = fields.BooleanField(default=False)
    resumable = fields.BooleanField(default=False)
    pending = fields.BooleanField(default=False)
    card: Any = fields.JSONField(null=True)
    backup: Any = fields.JSONField(null=True)
    wish: Wish | None = _one_of(Wish, null=True)
    wished_at: datetime | None = _moment()
    renewal_held = fields.BooleanField(default=False)
    recovery_started_at: datetime | None = _moment()

    creator_id: int
    person_id: int
    offer_id: int
    plan_id: int

    class Meta:
        unique_together = (("person", "offer"),)


class Recovery(Record):
    membership: Membership = _belongs_to("Membership")
    unpaid_since = fields.DatetimeField()
    started_at = fields.DatetimeField()
    policy: Any = fields.JSONField()
    grace_cap_at = fields.DatetimeField()
    collection_ends_at = fields.DatetimeField()
    invoice_id = fields.CharField(max_length=255, null=True)
    owed: Any = fields.JSONField(null=True)
    decline: DeclineClass = _one_of(DeclineClass)
    declines: Any = fields.JSONField()
    afresh_at: datetime | None = _moment()
    retry: Any = fields.JSONField(null=True)
    collector_retry_at: datetime | None = _moment()
    collector_attempts = fields.IntField()
    extended_until: datetime | None = _moment()
    time_asked_at: datetime | None = _moment()
    given_until: datetime | None = _moment()
    told_at: datetime | None = _moment()
    warned_at: datetime | None = _moment()
    locked_out = fields.TimeDeltaField()
    ending: Ending | None = _one_of(Ending, null=True)
    cause: Cause | None = _one_of(Cause, null=True)
    collected: Any = fields.JSONField(null=True)
    closed_at: datetime | None = _moment()

    class Meta:
        unique_together = (("membership", "started_at"),)


class Intent(Record):
    """A call to the collector, written down before it is made."""

    membership: Membership = _belongs_to("Membership")
    kind = fields.CharField(max_length=32)
    details: Any = fields.JSONField()
    key = fields.CharField(max_length=32)
    at = fields.DatetimeField()
    outcome: Outcome = _one_of(Outcome, default=Outcome.UNKNOWN)


class Seat(Due):
    chat: Chat = _belongs_to("Chat")
    person: Person = _belongs_to("Person")
    wanted: Wanted = _one_of(Wanted, default=Wanted.UNMANAGED)
    presence: Presence = _one_of(Presence, default=Presence.UNKNOWN)
    problem: Reason | None = _one_of(Reason, null=True)
    """Why the seat is not as we want it."""
    ban_intended_at: datetime | None = _moment(db_index=True)
    """While this is set, a ban is ours."""
    removed_at: datetime | None = _moment()
    requested_at: datetime | None = _moment()
    restored = fields.BooleanField(default=False)
    """It has not been read since a restore, so we may have banned and forgotten it."""
    released = fields.BooleanField(default=False)
    """The creator saw this removal waiting and lifted the hold, so the brake lets it through."""
    invite_owed = fields.BooleanField(default=False)
    invite_link: str | None = fields.TextField(null=True)
    expected_by: datetime | None = _moment()

    chat_id: int
    person_id: int

    class Meta:
        unique_together = (("chat", "person"),)
        indexes = (("chat_id", "ban_intended_at"),)

    @property
    def barred(self) -> bool:
        return self.presence is Presence.BANNED and self.ban_intended_at is None


class Notice(Due):
    membership: Membership = _belongs_to("Membership")
    kind: NoticeKind = _one_of(NoticeKind)
    key = fields.CharField(max_length=255, null=True)
    card: Any = fields.JSONField(null=True)
    sent_at: datetime | None = _moment()
    reported_at: datetime | None = _moment()
    """When the creator was told that it could not be delivered."""
    emailed_at: datetime | None = _moment()

    membership_id: int

    class Meta:
        unique_together = (("membership", "kind", "key"),)


class Hold(Record):
    creator: Creator = _belongs_to("Creator")
    offer: Offer | None = _belongs_to("Offer", null=True)
    """None for all of the creator's."""
    reason: HoldReason = _one_of(HoldReason)
    open_key = fields.CharField(max_length=128, null=True, unique=True)
    lifted_at: datetime | None = _moment()

    creator_id: int
    offer_id: int | None


class Alert(Due):
    creator: Creator = _belongs_to("Creator")
    kind: AlertKind = _one_of(AlertKind)
    open_key = fields.CharField(max_length=128, null=True, unique=True)
    """Names the problem while it is open, so that it is raised once."""
    chat: Chat | None = _belongs_to("Chat", null=True)
    person: Person | None = _belongs_to("Person", null=True)
    membership: Membership | None = _belongs_to("Membership", null=True)
    hold: Hold | None = _belongs_to("Hold", null=True)
    reason: Reason | None = _one_of(Reason, null=True)
    detail = fields.TextField(default="")
    raised_at = fields.DatetimeField()
    resolution: Resolution | None = _one_of(Resolution, null=True)
    resolved_at: datetime | None = _moment()
    announcements = fields.IntField(default=1)
    """How many times each owner should have heard of it."""
    messages: Any = fields.JSONField(default=dict)
    """The ids of the messages that carried it, by each owner's Telegram id."""

    creator_id: int
    chat_id: int | None
    person_id: int | None
    membership_id: int | None


class TimelineEntry(Record):
    creator: Creator = _belongs_to("Creator")
    person: Person = _belongs_to("Person")
    membership: Membership | None = _belongs_to("Membership", null=True)
    chat: Chat | None = _belongs_to("Chat", null=True)
    at = fields.DatetimeField()
    what = fields.CharField(max_length=64)
    why = fields.TextField(default="")
    actor_id: int | None = fields.BigIntField(null=True)
    """The Telegram id of whoever caused it. None for Doorkeep itself."""
