"""Buying on the web."""

from tortoise import fields

from billing.records.models.base import BY_DEADLINE, Due, Owned, belongs_to, one_of
from billing.records.models.memberships import Membership
from billing.records.models.people import Person
from billing.rules.claims import Verdict
from billing.storefront.values import Act


class WebPurchase(Due):
    """It begins with an email address, and is in its placeholder's lane."""

    membership: Membership = belongs_to("Membership")
    """The placeholder's, which is left empty once a member's own has taken it over."""
    token = fields.CharField(max_length=32, unique=True)
    """The secret in its claim link."""
    begun_at = fields.DatetimeField()
    claimant: Person | None = belongs_to("Person", null=True)
    verdict: Verdict | None = one_of(Verdict, null=True)
    unlabelled_customer_id = fields.CharField(max_length=255, null=True)
    """It has been taken over, and the collector has yet to be told by whom."""
    restored = fields.BooleanField(default=False)
    """It may have been claimed since the backup."""

    membership_id: int
    claimant_id: int | None

    class Meta:
        unique_together = (("membership", "creator"),)
        indexes = (BY_DEADLINE,)


class WebAttempt(Owned):
    """What a visitor tried, for as long as a limit counts it."""

    act: Act = one_of(Act)
    at = fields.DatetimeField(db_index=True)
    network = fields.CharField(max_length=64)
    mailbox = fields.CharField(max_length=64)
    """Both are digests."""
    offer_code = fields.CharField(max_length=32, null=True)
    """None once it has led to a purchase."""


class LinkRequest(Due):
    """For an account link, whether or not any member has the address."""

    offer_code = fields.CharField(max_length=32)
    address = fields.TextField()

    class Meta:
        indexes = (BY_DEADLINE,)
