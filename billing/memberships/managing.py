"""What a creator can do to a member."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from billing.door import bans, wanting
from billing.errors import Denied, Why
from billing.memberships import giving, intents, periods, store, wishes
from billing.memberships.review import review_now
from billing.ports import TryLater
from billing.records.database import atomic, change
from billing.records.models import Membership, Payment, Seat, TimelineEntry
from billing.roster import timeline
from billing.rules import endings
from billing.rules.actions import Outcome, Refund
from billing.rules.decide import Decision
from billing.rules.ledger import OUR_OWN
from billing.rules.money import Money
from billing.rules.state import Ending, Standing, Wish
from billing.services import Services
from billing.showing import membership_view
from billing.views import MembershipView
from billing.work.due import wake
from billing.work.lease import holding


@dataclass(frozen=True)
class Order:
    membership_id: int
    by: int
    key: str
    """Made when the confirmation is shown, so that a double tap acts once."""


async def give_time(services: Services, order: Order, span: timedelta) -> MembershipView:
    """Longer to pay, while a renewal is being collected. Otherwise a gift."""
    async with _managing(services, order) as membership:
        if await _is_new(order):
            recovery = (await review_now(services, membership)).state.recovery
            if recovery and recovery.ending is None:
                await giving.longer_grace(membership, recovery, span, order.by, services.now(), key=order.key)
            else:
                await giving.gift(membership, span, f"time:{order.key}", order.by, services.now())
        return await wishes.see_through(services, membership)


async def record_outside(services: Services, order: Order, until: datetime, amount: Money | None) -> MembershipView:
    async with _managing(services, order) as membership:
        _require_ours(membership)
        await giving.outside_payment(membership, until, amount, f"outside:{order.key}", order.by, services.now())
        return await wishes.see_through(services, membership)


async def send_link(services: Services, order: Order) -> MembershipView:
    async with _managing(services, order) as membership:
        if not await _is_new(order):
            return await membership_view(membership.id)
        await timeline.note(membership, services.now(), "link sent", by=order.by, key=order.key)
        return await wishes.invite(services, membership)


async def take_back(services: Services, order: Order, payment_id: int) -> MembershipView:
    """Refund a payment in full, or undo a gift or an outside payment."""
    async with _managing(services, order) as membership:
        payment = await Payment.get_or_none(id=payment_id, membership=membership)
        if payment is None:
            raise Denied(Why.NOT_FOUND)
        if payment.taken_back_at is None and payment.basis in OUR_OWN:
            await _undo(membership, payment, order, services.now())
        elif payment.taken_back_at is None:
            await _refund(services, membership, payment, order)
        return await wishes.see_through(services, membership)


async def cancel(services: Services, order: Order, *, at_once: bool) -> MembershipView:
    async with _managing(services, order) as membership:
        _require_ours(membership)
        if await _is_new(order):
            if at_once:
                decision = await review_now(services, membership)
                await _cut_short(membership, decision, order.by, services.now(), key=order.key)
            else:
                await wishes.make(membership, Wish.CANCEL, order.by, services.now(), by_creator=True, key=order.key)
        return await wishes.see_through(services, membership)


async def bar(services: Services, order: Order) -> MembershipView:
    """From all of the creator's offers."""
    async with _managing(services, order) as membership:
        if await _is_new(order):
            theirs = await Membership.filter(lane=membership.lane).order_by("id")
            reviewed = [(each, await review_now(services, each)) for each in theirs]
            await _bar(membership, reviewed, order, services.now())
        return await wishes.see_through(services, membership)


async def lift_bar(services: Services, order: Order) -> MembershipView:
    async with _managing(services, order) as membership:
        if await _is_new(order):
            await _lift_bar(membership, order, services.now())
        return await wishes.see_through(services, membership)


@asynccontextmanager
async def _managing(services: Services, order: Order) -> AsyncIterator[Membership]:
    membership = await store.own_membership(order.membership_id)
    async with holding(services, membership.lane):
        await membership.refresh_from_db()
        yield membership


def _require_ours(membership: Membership) -> None:
    if membership.followed:
        raise Denied(Why.NOT_OURS_TO_CHANGE)


async def _is_new(order: Order) -> bool:
    return not await TimelineEntry.exists(key=order.key)


@atomic
async def _undo(membership: Membership, payment: Payment, order: Order, now: datetime) -> None:
    await change(payment, taken_back_at=now, returned_minor=payment.amount_minor)
    await timeline.note(membership, now, "taken back", payment.basis, order.by)
    await wake(Membership.filter(id=membership.id), now)


async def _refund(services: Services, membership: Membership, payment: Payment, order: Order) -> None:
    """A payment is refunded in full only once, so this needs no key."""
    await store.suspect_clawback(membership.stripe_customer_id or "", payment.reference, services.now())
    ledger = (await review_now(services, membership)).ledger
    if (invoice := ledger.invoice(payment.reference)) and ledger.only_follows(invoice.subscription_id):
        raise Denied(Why.NOT_OURS_TO_CHANGE)
    await payment.refresh_from_db()
    if payment.taken_back_at:
        return
    if not payment.refundable:
        raise Denied(Why.NOT_REFUNDABLE)
    await timeline.note(membership, services.now(), "asked to refund", by=order.by)
    outcome = await intents.perform(services, membership, Refund(payment.reference, by_creator=True))
    if outcome in (Outcome.UNKNOWN, Outcome.NOT_MADE):
        raise TryLater("There was no answer about the refund")
    if outcome is not Outcome.DONE:
        raise Denied(Why.NOT_REFUNDABLE)


@atomic
async def _cut_short(
    membership: Membership, decision: Decision, by: int, now: datetime, *, key: str | None = None
) -> None:
    state = await store.load_state(membership)
    if state.recovery and state.recovery.ending is None:
        closed = replace(state.recovery, ending=Ending.CANCELLED, closed_at=now, retry=None, collector_retry_at=None)
        await store.save_recovery(membership, closed)
    older, to_refund = await periods.references(membership), decision.position.to_refund
    await store.save_state(membership, endings.cut_short(state, decision.ledger, older, to_refund, now))
    await change(membership, stripe_setup_id=None)
    await timeline.note(membership, now, "cut short", by=by, key=key)
    await wake(Membership.filter(id=membership.id), now)


@atomic
async def _bar(
    membership: Membership, reviewed: list[tuple[Membership, Decision]], order: Order, now: datetime
) -> None:
    await timeline.note(membership, now, "barred", by=order.by, key=order.key)
    await bans.expel(membership.person_id, order.by, now)
    for each, decision in reviewed:
        if each.standing not in (Standing.PENDING, Standing.ENDED) or each.debit_pending:
            await _cut_short(each, decision, order.by, now)


@atomic
async def _lift_bar(membership: Membership, order: Order, now: datetime) -> None:
    await timeline.note(membership, now, "bar lifted", by=order.by, key=order.key)
    for seat in await Seat.filter(lane=membership.lane).order_by("id"):
        if seat.barred:
            await wanting.load_related(seat)
            await bans.lift(seat, order.by, now)
