"""Buyers, creators and their teams."""

from datetime import datetime

from tortoise import fields

from billing.ports import Reason
from billing.records.models.base import Record, belongs_to, moment, one_of


class Person(Record):
    telegram_id = fields.BigIntField(unique=True)
    name = fields.TextField(default="")
    username: str | None = fields.TextField(null=True)
    language = fields.CharField(max_length=35, default="en")
    """Telegram's."""
    chosen_language = fields.CharField(max_length=35, null=True)
    searchable = fields.TextField(default="")
    """The name and username in one letter case, since SQLite can ignore case only in ASCII."""
    email: str | None = fields.TextField(null=True)
    erased_at: datetime | None = moment()
    """While this is set, nothing that Telegram says about them is kept."""


class Unreachable(Record):
    """This bot cannot message this person."""

    person: Person = belongs_to("Person")
    bot_id = fields.BigIntField()
    reason: Reason = one_of(Reason)

    class Meta:
        unique_together = (("person", "bot_id"),)


class Creator(Record):
    stripe_account = fields.CharField(max_length=255, default="", unique=True)
    """The account that their Stripe ids belong to. Empty for the one that owns our key."""


class Owner(Record):
    creator: Creator = belongs_to("Creator")
    person: Person = belongs_to("Person")
    assistant = fields.BooleanField(default=False)
    creator_id: int

    class Meta:
        unique_together = (("creator", "person"),)


class Invitation(Record):
    """A link that makes one person an assistant."""

    creator: Creator = belongs_to("Creator")
    inviter: Person = belongs_to("Person")
    digest = fields.CharField(max_length=64, unique=True)
    """Of the link's token, so that a copy of the database invites nobody."""
    expires_at = fields.DatetimeField()
    guest: Person | None = belongs_to("Person", null=True)
    """Whoever has used it."""

    creator_id: int
    inviter_id: int
    guest_id: int | None
