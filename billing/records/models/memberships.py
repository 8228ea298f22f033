"""Who has bought what, and where we want them."""

from datetime import datetime
from typing import Any

from tortoise import fields

from billing.ports import Reason
from billing.records.models.base import BY_DEADLINE, Due, Owned, belongs_to, moment, one_of
from billing.records.models.people import Person
from billing.records.models.selling import Chat, Offer, Plan, Promo
from billing.rules.actions import Cause, Outcome
from billing.rules.declines import DeclineClass
from billing.rules.guests import Entrance, Guest
from billing.rules.ledger import Basis, DisputeState
from billing.rules.seats import Presence, Wanted
from billing.rules.state import Ending, Standing, Wish
from billing.views import LeaveReason


class Membership(Due):
    """From `standing` to `balance_due_at`, its columns are the rules' `State`."""

    person: Person = belongs_to("Person")
    offer: Offer = belongs_to("Offer")
    plan: Plan = belongs_to("Plan")
    stripe_customer_id = fields.CharField(max_length=255, null=True, db_index=True)
    stripe_setup_id = fields.CharField(max_length=255, null=True)
    setup_choices: Any = fields.JSONField(null=True)
    """What the member asked for with that card, to take effect once it is saved."""
    promo: Promo | None = belongs_to("Promo", null=True)
    """The code that they hold for their next checkout."""
    code_reserved_until: datetime | None = moment()
    """One of its uses is kept for them until then."""
    source = fields.CharField(max_length=32, default="")
    """The tag on the link that brought them."""
    trial_card = fields.CharField(max_length=255, null=True, db_index=True)
    """The fingerprint of the card that they gave for a trial."""
    trial_ends_at: datetime | None = moment()
    """None with a card means that the trial was refused."""
    leave_reason: LeaveReason | None = one_of(LeaveReason, null=True)
    clawback_hints: Any = fields.JSONField(default=list)
    """The ids that a refund or a dispute has concerned. While there are any, the charges are read too."""
    link_serial = fields.IntField(default=0)
    """Raising it revokes their signed links."""
    billed_in_stars = fields.BooleanField(default=False)
    """They have had a bill in Stars, so the bot's transactions are read before their time is taken to be up."""
    adopted_id = fields.CharField(max_length=255, null=True)
    """A subscription that the creator sold without us. With one, the customer is not ours either."""
    former_customer_ids: Any = fields.JSONField(default=list)
    """Those that they had until then, on which a checkout or a subscription of ours may still be open."""
    moved_in_at: datetime | None = moment()
    watching = fields.BooleanField(default=False)
    live_since: datetime | None = moment()
    """When they were moved in or, if that is later, turned on. No grace starts before it."""
    would: Any = fields.JSONField(null=True)
    """What the last review would have done, had they not been watched."""

    standing: Standing = one_of(Standing, default=Standing.PENDING)
    end_reason: Ending | None = one_of(Ending, null=True)
    paid_through: datetime | None = moment()
    credited_until: datetime | None = moment()
    access_until: datetime | None = moment()
    renews = fields.BooleanField(default=False)
    resumable = fields.BooleanField(default=False)
    debit_pending = fields.BooleanField(default=False)
    card: Any = fields.JSONField(null=True)
    backup: Any = fields.JSONField(null=True)
    wish: Wish | None = one_of(Wish, null=True)
    wished_at: datetime | None = moment()
    wished_by_creator = fields.BooleanField(default=False)
    wanted_price_id = fields.CharField(max_length=255, null=True)
    basis: Basis = one_of(Basis, default=Basis.SUBSCRIPTION)
    dispute: Any = fields.JSONField(null=True)
    forfeited: Any = fields.JSONField(default=list)
    unwanted: Any = fields.JSONField(default=list)
    renewal_held = fields.BooleanField(default=False)
    unclaimed = fields.BooleanField(default=False)
    imported = fields.BooleanField(default=False)
    followed = fields.BooleanField(default=False)
    bills_on = fields.BooleanField(default=False)
    own_price: Any = fields.JSONField(null=True)
    from_balance = fields.BooleanField(default=False)
    balance_due_at: datetime | None = moment()
    recovery_started_at: datetime | None = moment()
    """Names the recovery that is part of the state."""

    person_id: int
    offer_id: int
    plan_id: int
    promo_id: int | None

    class Meta:
        unique_together = (("person", "offer"),)
        indexes = (BY_DEADLINE, ("creator_id",))


class FormerCustomer(Owned):
    """Finds a membership by one of its `former_customer_ids`."""

    membership: Membership = belongs_to("Membership")
    customer_id = fields.CharField(max_length=255)

    membership_id: int

    class Meta:
        unique_together = (("customer_id", "membership"),)


class Payment(Owned):
    """A period that was bought or given."""

    membership: Membership = belongs_to("Membership")
    plan: Plan | None = belongs_to("Plan", null=True)
    reference = fields.CharField(max_length=255)
    """Stripe's id for the invoice, or one of ours. An adopted subscription's invoice can pay for two offers."""
    basis: Basis = one_of(Basis)
    renewal = fields.BooleanField(default=False)
    amount_minor = fields.BigIntField()
    currency = fields.CharField(max_length=3)
    returned_minor = fields.BigIntField(default=0)
    """Refunded, lost in a dispute or reversed."""
    fee_minor = fields.BigIntField(default=0)
    """What the platform took of it, and has not returned."""
    dispute: DisputeState | None = one_of(DisputeState, null=True)
    refundable = fields.BooleanField(default=False)
    period_start = fields.DatetimeField()
    period_end = fields.DatetimeField()
    paid_at = fields.DatetimeField()
    taken_back_at: datetime | None = moment()
    receipt_url: str | None = fields.TextField(null=True)
    membership_id: int
    plan_id: int | None

    class Meta:
        unique_together = (("reference", "membership"),)
        indexes = (("paid_at", "currency", "amount_minor", "returned_minor", "fee_minor", "basis", "membership_id"),)


class Recovery(Owned):
    """Its columns are the rules' `Recovery`."""

    membership: Membership = belongs_to("Membership")
    unpaid_since = fields.DatetimeField()
    started_at = fields.DatetimeField()
    policy: Any = fields.JSONField()
    grace_cap_at = fields.DatetimeField()
    collection_ends_at = fields.DatetimeField()
    invoice_id = fields.CharField(max_length=255, null=True)
    owed: Any = fields.JSONField(null=True)
    decline: DeclineClass = one_of(DeclineClass)
    declines: Any = fields.JSONField()
    afresh_at: datetime | None = moment()
    retry: Any = fields.JSONField(null=True)
    collector_retry_at: datetime | None = moment()
    collector_attempts = fields.IntField()
    extended_until: datetime | None = moment()
    time_asked_at: datetime | None = moment()
    given_until: datetime | None = moment()
    told_at: datetime | None = moment()
    warned_at: datetime | None = moment()
    locked_out = fields.TimeDeltaField()
    ending: Ending | None = one_of(Ending, null=True)
    cause: Cause | None = one_of(Cause, null=True)
    collected: Any = fields.JSONField(null=True)
    closed_at: datetime | None = moment(db_index=True)

    class Meta:
        unique_together = (("membership", "started_at"),)


class Intent(Owned):
    """A call to the collector, written down before it is made."""

    membership: Membership = belongs_to("Membership")
    kind = fields.CharField(max_length=32)
    details: Any = fields.JSONField()
    key = fields.CharField(max_length=32)
    at = fields.DatetimeField()
    outcome: Outcome = one_of(Outcome, default=Outcome.UNKNOWN)


class Seat(Due):
    chat: Chat = belongs_to("Chat")
    person: Person = belongs_to("Person")
    wanted: Wanted = one_of(Wanted, default=Wanted.UNMANAGED)
    presence: Presence = one_of(Presence, default=Presence.UNKNOWN)
    problem: Reason | None = one_of(Reason, null=True, db_index=True)
    """Why the seat is not as we want it."""
    ban_intended_at: datetime | None = moment(db_index=True)
    """While this is set, a ban is ours."""
    last_banned_at: datetime | None = moment()
    """By anyone."""
    ban_in_doubt_until: datetime | None = moment()
    """A ban of ours has had no answer, so it may yet land, even after we have lifted it."""
    removed_at: datetime | None = moment()
    requested_at: datetime | None = moment()
    restored = fields.BooleanField(default=False)
    """It has not been read since a restore, so we may have banned and forgotten it."""
    released = fields.BooleanField(default=False)
    """The creator saw this removal waiting and lifted the hold, so the brake lets it through."""
    expelled = fields.BooleanField(default=False)
    """The creator has barred them."""
    invite_owed = fields.BooleanField(default=False)
    invite_link: str | None = fields.TextField(null=True)
    expected_by: datetime | None = moment()
    guest: Guest | None = one_of(Guest, null=True)
    entrance: Entrance | None = one_of(Entrance, null=True)
    entered_at: datetime | None = moment()
    """When we saw them get in by some other way than ours."""

    chat_id: int
    person_id: int

    class Meta:
        unique_together = (("chat", "person"),)
        indexes = (
            BY_DEADLINE,
            ("chat_id", "ban_intended_at"),
        )

    @property
    def barred(self) -> bool:
        return self.expelled or (self.presence is Presence.BANNED and self.ban_intended_at is None)


class TimelineEntry(Owned):
    person: Person = belongs_to("Person")
    membership: Membership | None = belongs_to("Membership", null=True)
    chat: Chat | None = belongs_to("Chat", null=True)
    at = fields.DatetimeField()
    what = fields.CharField(max_length=64)
    why = fields.TextField(default="")
    actor_id: int | None = fields.BigIntField(null=True)
    """The Telegram id of whoever caused it. None for Doorkeep itself."""
    key = fields.CharField(max_length=32, null=True)
    """Names the confirmation that caused it, so that a double tap acts once."""

    class Meta:
        unique_together = (("key", "creator"),)
