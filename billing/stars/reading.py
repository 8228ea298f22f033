"""From the books of Stars to a ledger. Callers hold the buyer's lane."""


from datetime import timedelta

from billing.records.database import atomic, change
from billing.records.lookups import find
from billing.records.models import Membership, Plan
from billing.records.models.stars import StarPayment, StarSubscription
from billing.rules import queueing
from billing.rules.ledger import FOREVER, Basis, Invoice, InvoiceState, Ledger, Phase, Subscription
from billing.rules.money import STARS, Money
from billing.services import Services
from billing.stars import bookkeeping
from billing.stars.bookkeeping import PREFIX
from billing.stars.values import PERIOD


async def with_stars(services: Services, ledger: Ledger, membership: Membership) -> Ledger:
    """Nobody's time is taken to be up without a fresh read of the bot's transactions."""
    if not membership.billed_in_stars:
        return ledger
    if membership.paid_through and membership.paid_through <= services.now():
        await bookkeeping.catch_up(services)
    return await _added_to(ledger, membership)


@atomic
async def _added_to(ledger: Ledger, membership: Membership) -> Ledger:
    plans = {plan.id: plan for plan in await find(Plan, offer_id=membership.offer_id)}
    subscriptions = await find(StarSubscription, membership_id=membership.id)
    payments = await find(StarPayment, membership_id=membership.id)
    ledger += Ledger(tuple(_subscription(row, plans[row.plan_id]) for row in subscriptions))
    held_until = membership.paid_through
    for row in payments:
        if not row.placed:
            twins = [each.reference for each in payments if each.payload == row.payload]
            starts_at = queueing.start_of(_invoice(row, plans[row.plan_id]), twins, ledger, held_until)
            await change(row, starts_at=starts_at, placed=True)
            await _drop_earlier_wishes(membership, row)
            held_until = max(held_until or starts_at, _invoice(row, plans[row.plan_id]).period_end)
        ledger += Ledger(invoices=(_invoice(row, plans[row.plan_id]),))
    return ledger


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
