"""Time that no collector sold: gifts, longer grace and outside payments. Callers hold the buyer's lane."""

from dataclasses import replace
from datetime import datetime, timedelta

from billing.errors import Denied, Why
from billing.memberships import periods
from billing.memberships.store import is_disconnected, load_related, load_state, save_recovery, seats_of
from billing.messages import alerts
from billing.records.database import atomic, change
from billing.records.models import Membership, Payment
from billing.roster import timeline
from billing.rules.ledger import FOREVER, Basis
from billing.rules.money import Money
from billing.rules.state import Recovery
from billing.views import AlertKind, Resolution
from billing.work.due import wake

FURTHEST_RENEWAL = timedelta(days=700)
"""Stripe puts a renewal off by at most two years."""


@atomic
async def gift(membership: Membership, span: timedelta | None, reference: str, by: int, now: datetime) -> None:
    """It begins when the time already held runs out. With no span it is for good."""
    if await Payment.exists(reference=reference):
        return
    await _require_room(membership)
    held_until = membership.access_until if membership.end_reason else membership.paid_through
    start = max(held_until or now, now).replace(microsecond=0) if span else now
    end = start + span if span else FOREVER
    if span and membership.renews and membership.basis is Basis.SUBSCRIPTION and end > now + FURTHEST_RENEWAL:
        raise Denied(Why.TOO_FAR_AHEAD)
    await periods.add(membership, Basis.GIFT, reference, Money(0, membership.plan.currency), start, end, now)
    await timeline.note(membership, now, "gift", end, by)
    await wake(Membership.filter(id=membership.id), now)


@atomic
async def longer_grace(
    membership: Membership, recovery: Recovery, extra: timedelta, by: int, now: datetime, *, key: str | None = None
) -> None:
    """The renewal is still owed."""
    until = (max(membership.access_until or now, now) + extra).replace(microsecond=0)
    await save_recovery(membership, replace(recovery, given_until=until))
    await change(membership, access_until=until)
    await timeline.note(membership, now, "given time", until, by, key=key)
    await alerts.resolve([AlertKind.TIME_ASKED], membership, Resolution.TIME_GIVEN, now)
    await wake(Membership.filter(id=membership.id), now)


@atomic
async def outside_payment(
    membership: Membership, until: datetime, amount: Money | None, reference: str, by: int, now: datetime
) -> None:
    if await Payment.exists(reference=reference):
        return
    await _require_room(membership)
    start = max(membership.paid_through or now, now)
    if until <= start:
        raise Denied(Why.ALREADY_PAID_THAT_FAR)
    await periods.add(
        membership, Basis.OUTSIDE, reference, amount or Money(0, membership.plan.currency), start, until, now
    )
    await change(membership, wish=None, imported=False, stripe_setup_id=None)
    await timeline.note(membership, now, "paid outside", until, by)
    await wake(Membership.filter(id=membership.id), now)


async def _require_room(membership: Membership) -> None:
    await load_related(membership)
    if (await load_state(membership)).endless:
        raise Denied(Why.ALREADY_ENDLESS)
    if any(seat.barred for seat in await seats_of(membership)):
        raise Denied(Why.STILL_BANNED)
    if membership.stripe_customer_id and await is_disconnected(membership):
        raise Denied(Why.OUT_OF_SIGHT)  # Time takes effect in a review, and theirs would never finish.
