"""Starting the purchase that a buyer has agreed to. Callers hold their lane."""

from datetime import datetime

from billing.checkout.proposals import Proposal
from billing.errors import Denied, Why
from billing.memberships import intents, setups
from billing.memberships.review import review_now
from billing.messages import alerts
from billing.platform import fees
from billing.ports import BrowserStep, TryLater
from billing.records.database import atomic, change
from billing.records.lookups import get
from billing.records.models import Membership, Plan, Promo
from billing.rules.actions import Outcome, Sell, Subscribe
from billing.rules.checkout import Task, task_for, toward_checkout
from billing.rules.decide import Decision
from billing.rules.ledger import Invoice
from billing.rules.state import Debits
from billing.selling import plans, promos
from billing.services import Services
from billing.views import AlertKind

_MOST_STEPS = 6


async def begin(
    services: Services, membership: Membership, decision: Decision, proposal: Proposal, debit_currency: str | None
) -> BrowserStep | None:
    """Gives what the browser must do, unless the purchase cost nothing and is complete."""
    deal, now = await _deal(services, membership, proposal), services.now()
    plan, code = deal.plan, proposal.quote.code if proposal.quote else None
    fee = await fees.of(services.creator)
    if proposal.task is Task.BUY:
        starts_at = max(decision.state.paid_through or now, now) if plan.days else now
        sale = Sell(plan.stripe_price_id, plan.currency, starts_at, plan.days, fee.of(plan.amount_minor))
        return await _checkout(services, membership, decision, sale)
    wanted = Subscribe(
        plan.stripe_price_id, debit_currency=debit_currency, promo=code, coupon_id=deal.coupon_id, fee=fee
    )
    if proposal.task is Task.SUBSCRIBE:
        await change(membership, wish=None)
        return await _checkout(services, membership, decision, wanted)
    asked = setups.Asked(proposal.task, order=wanted, trial_days=proposal.trial_days)
    return await setups.begin(services, membership, asked, debit_currency)


async def _deal(services: Services, membership: Membership, proposal: Proposal) -> promos.Deal:
    plan = await get(Plan, proposal.plan.id)
    if proposal.quote and membership.promo_id:
        return await promos.reserve(services, await get(Promo, membership.promo_id), plan, membership)
    await promos.release(membership)
    if plan.adopted:  # The creator may have archived their own price, and then Stripe would not sell at it.
        plan = await plans.discounted(services, membership.offer, plans.Draft(plan.price, plan.term))
    return promos.Deal(plan, None)


async def _checkout(
    services: Services, membership: Membership, decision: Decision, wanted: Subscribe | Sell
) -> BrowserStep | None:
    need, paid_through = task_for(decision), decision.state.paid_through
    for _ in range(_MOST_STEPS):
        step = toward_checkout(decision, wanted, services.now())
        if isinstance(step, Invoice):
            return await services.collector.payment_step(step.id)
        outcome = await intents.perform(services, membership, step)
        if outcome is Outcome.DECLINED and isinstance(step, Subscribe):
            await _fall_back_to_cards(membership, services.now())
            raise Denied(Why.TERMS_CHANGED)
        decision = await review_now(services, membership)
        if outcome is Outcome.REFUSED and decision.sale_refused_at:
            raise Denied(Why.NOT_SELLING)
        if step == wanted and decision.state.paid_through != paid_through:
            return None
        if (task_for(decision), decision.state.paid_through) != (need, paid_through):
            raise Denied(Why.TERMS_CHANGED)
    raise TryLater("Stripe has not opened the checkout")


@atomic
async def _fall_back_to_cards(membership: Membership, now: datetime) -> None:
    """A Stripe account that has not turned debits on would otherwise refuse every checkout."""
    await change(membership.offer, debits=Debits.OFF)
    await alerts.raise_(AlertKind.DEBITS_REFUSED, membership, now)
