"""Buyers, and creators' teams."""

from datetime import datetime

from tortoise import fields

from billing.ports import Reason
from billing.records.models.base import Owned, belongs_to, moment, one_of


class Person(Owned):
    """As one creator knows them. Someone who deals with two has a row with each."""

    telegram_id = fields.BigIntField()
    """Negative for a placeholder, who stands for a web buyer."""
    name = fields.TextField(default="")
    username: str | None = fields.TextField(null=True)
    language = fields.CharField(max_length=35, default="en")
    """Telegram's."""
    chosen_language = fields.CharField(max_length=35, null=True)
    searchable = fields.TextField(default="")
    """The name and username in one letter case, since SQLite can ignore case only in ASCII."""
    email: str | None = fields.TextField(null=True)
    came_at: datetime | None = moment()
    """When they last turned to this creator in the shared bot, by a link, a button or a request to join."""
    erased_at: datetime | None = moment()
    """While this is set, nothing that Telegram says about them is kept."""

    class Meta:
        unique_together = (("telegram_id", "creator"),)

    @property
    def on_telegram(self) -> bool:
        return bool(self.telegram_id > 0)


class Unreachable(Owned):
    """This bot cannot message this person."""

    person: Person = belongs_to("Person")
    bot_id = fields.BigIntField()
    reason: Reason = one_of(Reason)

    class Meta:
        unique_together = (("person", "bot_id"),)


class Teammate(Owned):
    """An owner, or an assistant."""

    person: Person = belongs_to("Person")
    assistant = fields.BooleanField(default=False)

    class Meta:
        unique_together = (("person", "creator"),)


class Invitation(Owned):
    """A link that makes one person an assistant, or a creator on the platform."""

    inviter: Person = belongs_to("Person")
    digest = fields.CharField(max_length=64, unique=True)
    """Of the link's token, so that a copy of the database invites nobody."""
    expires_at = fields.DatetimeField()
    guest: Person | None = belongs_to("Person", null=True)
    """Whoever has used it."""
    to_sell = fields.BooleanField(default=False)

    inviter_id: int
    guest_id: int | None
