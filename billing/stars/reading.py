"""From the books of Stars to a ledger. Callers hold the buyer's lane."""

from datetime import timedelta

from billing.memberships import periods, store
from billing.records.database import atomic, change
from billing.records.lookups import find, get
from billing.records.models import Membership, Plan, StarPayment, StarSubscription
from billing.rules import queueing
from billing.rules.ledger import FOREVER, Basis, Invoice, InvoiceState, Ledger, Phase, Subscription
from billing.rules.money import STARS, Money
from billing.services import Services
from billing.stars import bookkeeping
from billing.stars.bookkeeping import PREFIX
from billing.stars.values import PERIOD


async def prepare(services: Services, membership: Membership, by_card: Ledger) -> None:
    """Nobody's time is taken to be up without a fresh read of the bot's transactions."""
    if not membership.billed_in_stars:
        return
    if membership.paid_through and membership.paid_through <= services.now():
        await bookkeeping.catch_up(services)
    if unplaced := [row for row in await find(StarPayment, membership_id=membership.id) if not row.placed]:
        if not all(row.renewal for row in unplaced):
            await store.require_no_lost_customer(membership)
        await _place(unplaced, by_card, membership)


async def ledger_of(membership: Membership) -> Ledger:
    """What was recorded a moment ago waits for the review that it has woken."""
    if not membership.billed_in_stars:
        return Ledger()
    plans = {plan.id: plan for plan in await find(Plan, offer_id=membership.offer_id)}
    payments = [row for row in await find(StarPayment, membership_id=membership.id) if row.placed]
    paid_for = {row.subscription_id for row in payments}
    subscriptions = [row for row in await find(StarSubscription, membership_id=membership.id) if row.id in paid_for]
    return Ledger(
        tuple(_subscription(row, plans[row.plan_id]) for row in subscriptions),
        tuple(_invoice(row, plans[row.plan_id]) for row in payments),
    )


@atomic
async def _place(rows: list[StarPayment], by_card: Ledger, membership: Membership) -> None:
    await membership.refresh_from_db(["wish"])  # A renewal that shows a resumption drops it, outside the lane.
    held_until, counted = membership.paid_through, await periods.references(membership)
    unseen = [each for each in by_card.purchases if each.id not in counted and not each.revoked]
    for row in rows:
        earlier = (each.period_end for each in unseen if each.settled_at < row.paid_at)
        held_until = max(filter(None, [held_until, *earlier]), default=None)
        bought, before = _invoice(row, await get(Plan, row.plan_id)), by_card + await ledger_of(membership)
        twins = [each.reference for each in await find(StarPayment, payload=row.payload)]
        starts_at = queueing.start_of(bought, twins, before, held_until)
        await change(row, starts_at=starts_at, placed=True)
        await _drop_earlier_wishes(membership, row)
        held_until = max(held_until or starts_at, starts_at + (bought.period_end - bought.period_start))


async def _drop_earlier_wishes(membership: Membership, bought: StarPayment) -> None:
    """Telegram's times are whole seconds."""
    wished_at = membership.wished_at
    if (
        bought.subscription_id
        and not bought.renewal
        and not (wished_at and wished_at.replace(microsecond=0) > bought.paid_at)
    ):
        await change(membership, wish=None, wanted_price_id=None)


def _subscription(row: StarSubscription, plan: Plan) -> Subscription:
    """Only its member can resume one that is cancelled, so until they do it has ended."""
    ended = Phase.DROPPED if row.unpaid else Phase.CANCELLED
    return Subscription(
        id=f"{PREFIX}{row.id}",
        phase=ended if row.ended_at else Phase.RUNNING,
        price_id=plan.stripe_price_id,
        renews_at=row.renews_at,
        ended_at=row.ended_at,
        created_at=row.began_at,
        ours=True,
        from_balance=True,
        failed_at=row.failed_at,
    )


def _invoice(row: StarPayment, plan: Plan) -> Invoice:
    length = PERIOD if plan.interval else timedelta(plan.days) if plan.days else None
    return Invoice(
        id=row.reference,
        subscription_id=f"{PREFIX}{row.subscription_id}" if row.subscription_id else None,
        state=InvoiceState.PAID,
        renewal=row.renewal,
        price=Money(row.stars, STARS),
        period_start=row.starts_at,
        period_end=row.starts_at + length if length else FOREVER,
        issued_at=row.paid_at,
        paid_at=row.paid_at,
        basis=Basis.SUBSCRIPTION if plan.interval else Basis.PASS if plan.days else Basis.LIFETIME,
        price_id=plan.stripe_price_id,
        collected=True,
        refunded_minor=row.stars if row.refunded_at else 0,
        taken_back_at=row.refunded_at,
        from_balance=True,
    )
