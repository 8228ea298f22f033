"""What a checkout proposes: the plans to choose from, and the terms of the chosen one."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from billing.errors import Denied, Why
from billing.memberships.giving import FURTHEST_RENEWAL
from billing.records.lookups import get
from billing.records.models import Membership, Plan, Promo
from billing.rules.checkout import Task
from billing.rules.discounts import PromoFault
from billing.rules.money import Money
from billing.rules.state import State
from billing.selling import plans, promos
from billing.selling.promos import Quote
from billing.showing import plan_view
from billing.views import PlanView


@dataclass(frozen=True)
class Proposal:
    task: Task
    plan: PlanView
    choices: tuple[PlanView, ...]
    trial_days: int = 0
    trial_refused: bool = False
    quote: Quote | None = None
    code_fault: StrEnum | None = None
    """Why the code that they hold cannot be used."""

    @property
    def due_now(self) -> Money | None:
        if self.task not in (Task.SUBSCRIBE, Task.BUY):
            return None
        return self.quote.due_now if self.quote else self.plan.price


async def proposal_for(
    membership: Membership, state: State, need: Task, plan_id: int | None, now: datetime
) -> Proposal | None:
    """`need` is what the membership calls for, whatever the plan."""
    choices = await _choices(membership, state, need, now)
    # Someone whose subscription is running is proposed nothing that they did not ask for.
    usual = next(iter(choices), None) if need is not Task.CHANGE_CARD else None
    plan = next((each for each in choices if each.id == plan_id), usual)
    if plan is None:
        return None
    shown, listed = plan_view(membership.offer, plan), tuple(plan_view(membership.offer, each) for each in choices)
    quote, fault = await _quote(membership, plan, now)
    if plan.interval and need is Task.RENEW_LATER:
        if quote and quote.due_now != quote.renews_at_price:  # Stripe could spend a coupon on today's empty invoice.
            quote, fault = None, PromoFault.NOTHING_DUE_YET
        return Proposal(need, shown, listed, quote=quote, code_fault=fault)
    if plan.interval is None:
        return Proposal(Task.BUY, shown, listed, quote=quote, code_fault=fault)
    trial_days = 0 if quote else plans.trial_days_for(membership.offer, membership)
    first_free = (
        quote and quote.renews_at_price and quote.due_now.amount_minor == 0 < quote.renews_at_price.amount_minor
    )
    refused = membership.trial_card is not None and membership.trial_ends_at is None and state.paid_through is None
    task = Task.START_FREE if trial_days or first_free else Task.SUBSCRIBE
    return Proposal(task, shown, listed, trial_days, refused, quote, fault)


async def _choices(membership: Membership, state: State, need: Task, now: datetime) -> list[Plan]:
    if state.endless:
        return []
    try:
        offered = await plans.offered_to(membership.offer, membership, now)
    except Denied as denied:
        if denied.why in (Why.OFFER_CLOSED, Why.NOT_SELLING) and state.standing.owes_nothing:
            return []
        raise
    if need is Task.CHANGE_CARD:
        return [plan for plan in offered if plan.interval is None and not (plan.days and state.renews)]
    too_far = state.paid_through is not None and state.paid_through > now + FURTHEST_RENEWAL
    return [plan for plan in offered if not (plan.interval and too_far)]


async def _quote(membership: Membership, plan: Plan, now: datetime) -> tuple[Quote | None, StrEnum | None]:
    if membership.promo_id is None:
        return None, None
    try:
        return await promos.quote(await get(Promo, membership.promo_id), plan, membership, now), None
    except Denied as denied:
        return None, denied.why
