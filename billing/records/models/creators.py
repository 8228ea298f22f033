"""Creators, and what a platform keeps about them."""

from datetime import datetime

from tortoise import fields

from billing.platform.values import AccountState, ErrandKind
from billing.records import walls
from billing.records.models.base import BY_DEADLINE, Due, Owned, Record, belongs_to, moment, one_of
from billing.records.models.people import Person

HOUSE_ACCOUNT = ""
"""The Stripe account that owns our key. Its creator is the house: the operators', and off a platform the only one."""


class Creator(Record):
    name = fields.TextField(default="")
    joined_at = fields.DatetimeField()
    fee_basis_points: int | None = fields.IntField(null=True)
    """None follows the platform's."""
    suspended = fields.BooleanField(default=False)
    leaving = fields.BooleanField(default=False)
    left_at: datetime | None = moment()
    """From then on their rows only wait to be deleted."""

    stripe_account = fields.CharField(max_length=255, null=True, unique=True)
    """The account that their Stripe ids belong to."""
    account_state: AccountState = one_of(AccountState, default=AccountState.NONE)
    account_state_told: AccountState = one_of(AccountState, default=AccountState.NONE)
    events_read_at = fields.DatetimeField()
    wallet_domain = fields.TextField(default="")
    """The one that is registered with that account."""
    restored_from: datetime | None = moment()
    """Set by a restore, until everyone who joined after that moment has been found."""

    bot_id: int | None = fields.BigIntField(null=True, unique=True)
    """None while they use the shared bot."""
    bot_username = fields.TextField(default="")
    sealed_token = fields.TextField(default="")
    token_revoked = fields.BooleanField(default=False)
    till_bot_id: int | None = fields.BigIntField(null=True)
    """The bot that takes their Stars. None until they first ask for any."""
    till_read = fields.IntField(default=0)
    """How many of that bot's transactions."""

    class Meta:
        manager = walls.Walled("creator", "id")

    @property
    def is_house(self) -> bool:
        return self.stripe_account == HOUSE_ACCOUNT


class Application(Owned):
    """Someone's wish to become a creator. It is the house's."""

    person: Person = belongs_to("Person")
    declined = fields.BooleanField(default=False)

    person_id: int

    class Meta:
        unique_together = (("person", "creator"),)


class Errand(Due):
    """Something to find out or to finish for a creator, outside any buyer's lane."""

    kind: ErrandKind = one_of(ErrandKind)

    class Meta:
        unique_together = (("kind", "creator"),)
        indexes = (BY_DEADLINE,)
