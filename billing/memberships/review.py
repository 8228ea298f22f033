"""The one way that a membership changes: read the collector, decide, commit, act. Callers hold the buyer's lane."""

from dataclasses import replace
from datetime import datetime, timedelta

from billing.door import wanting
from billing.figures import recording
from billing.memberships import concerns, intents, periods, setups, sources, store
from billing.messages import notices
from billing.operations import holds
from billing.platform import errands
from billing.platform.values import ErrandKind
from billing.ports import AccountLost, KeyRejected, TryLater
from billing.records.database import atomic, change
from billing.records.models import Membership, Plan, WebPurchase
from billing.roster import timeline
from billing.rules.actions import Cancel, Charge, Subscribe, UseCard, Void, gist
from billing.rules.decide import Decision, decide
from billing.rules.ledger import Basis, Subscription
from billing.rules.money import Interval, Money, Term
from billing.rules.state import Ending, Facts, Standing, State
from billing.selling import plans, promos
from billing.services import Services
from billing.storefront import limits
from billing.views import HoldReason
from billing.work.due import or_at_audit, put_off, rest, wake

ECHO = timedelta(seconds=3)
"""A payment comes as several events. Those that arrive during its review wait this long, so the payer gets in first."""


async def review_due(services: Services, membership: Membership) -> datetime | None:
    was_paid = membership.standing.owes_nothing
    decision = await review(services, membership)
    if decision.state.standing.owes_nothing and not was_paid:
        await put_off(membership, services.now() + ECHO)
    if decision.actions:
        undone = decision.actions[0]
        who, what = sources.collector_of(undone), type(undone).__name__
        raise TryLater(f"{who} has not carried out {what} for membership {membership.id}")
    return _next_look(membership, decision, services.now())


async def review_now(services: Services, membership: Membership) -> Decision:
    """A review out of turn. It is first made due, so that the worker finishes whatever we cannot."""
    await wake(Membership.filter(id=membership.id), services.now())
    await membership.refresh_from_db()
    decision = await review(services, membership)
    if not decision.actions:
        await rest(membership, _next_look(membership, decision, services.now()))
    return decision


async def review(services: Services, membership: Membership) -> Decision:
    """Each call to the collector follows a fresh read, and is followed by one. None is tried twice."""
    tried: set[object] = set()
    while True:
        try:
            facts = await _read(services, membership)
        except AccountLost:
            await errands.send(ErrandKind.CHECK_ACCOUNT, services.now())
            raise
        except KeyRejected:
            await holds.place(HoldReason.KEY_REJECTED, services.now())
            raise
        decision = decide(facts, store.policies_of(membership.offer).on(facts.interval), services.now())
        await _commit(membership, facts, decision, services.now())
        action = next((action for action in decision.actions if gist(action) not in tried), None)
        if action is None:
            return decision
        tried.add(gist(action))
        await intents.perform(services, membership, action)


def _next_look(membership: Membership, decision: Decision, now: datetime) -> datetime | None:
    look_at = min((at for at in (decision.look_at, membership.code_reserved_until) if at and at > now), default=None)
    return or_at_audit(look_at, now) if decision.position.live else look_at


async def _read(services: Services, membership: Membership) -> Facts:
    saved_card, order = await setups.finished(services, membership)
    ledger = await sources.read(services, membership)
    await setups.recall_trial(membership, ledger)
    attempts = await intents.settled_attempts(membership, ledger, services.now())
    facts = await store.load_facts(membership, ledger, attempts)
    return replace(facts, saved_card=saved_card, order=order) if saved_card else facts


@atomic
async def _commit(membership: Membership, facts: Facts, decision: Decision, now: datetime) -> None:
    before, after = facts.state, decision.state
    if decision.recovered:
        await store.save_recovery(membership, decision.recovered)
        await timeline.note(membership, now, "recovered", decision.recovered.cause)
    await store.save_state(membership, after)
    await change(membership, would=list(decision.would) or None)
    await _note_collectors_attempts(membership, before, after, now)
    for invoice in await periods.copy_from(facts.ledger, membership, now):
        if facts.ledger.is_first_payment(invoice):
            await promos.redeem(membership, now)
    await promos.release_if_abandoned(membership, facts.ledger, now)
    await _follow_plan(membership, decision)
    if membership.person.on_telegram:  # A web buyer counts as a member from their claim.
        await recording.record(membership, before, after, now)
    elif after.paid_through and not before.paid_through:
        await limits.excuse(membership.offer.code, membership.person.email or "")
    elif after.standing is Standing.ENDED and before.standing is not Standing.ENDED:
        await wake(WebPurchase.filter(membership_id=membership.id), now)
    just_stopped = after.end_reason not in (None, Ending.UNPAID) and before.end_reason is None
    if after.paid_through != before.paid_through or just_stopped:
        await change(membership, link_serial=membership.link_serial + 1)
    if after.paid_through != before.paid_through:
        await timeline.note(membership, now, "paid through", after.paid_through)
    if after.dispute and after.dispute != before.dispute:
        await timeline.note(membership, now, f"dispute: {after.dispute.state}")
    if before.end_reason and after.renews:
        await change(membership, leave_reason=None)
    if after.standing is not before.standing:
        why = after.end_reason or (after.recovery and after.recovery.decline)
        await timeline.note(membership, now, f"standing: {after.standing}", why)
    if facts.saved_card and not any(
        isinstance(action, UseCard | Charge | Subscribe | Void | Cancel) for action in decision.actions
    ):
        await change(membership, stripe_setup_id=None)
    if membership.person.on_telegram:
        await wanting.update_seats(membership.person_id, now)
    await notices.queue(membership, after, decision.notices, now)
    await concerns.update(membership, decision, now)


async def _follow_plan(membership: Membership, decision: Decision) -> None:
    position = decision.position
    bought = position.subscription if position.basis is Basis.SUBSCRIPTION else position.furthest
    if bought is None or position.followed or bought.price_id in (None, membership.plan.stripe_price_id):
        return
    plan = await Plan.get_or_none(offer_id=membership.offer_id, stripe_price_id=bought.price_id)
    match bought:
        case Subscription(price=Money() as price, interval=Interval() as interval) if plan is None:
            # It was made in the Dashboard, or after the backup from which we were restored.
            plan = await plans.add(membership.offer, plans.Draft(price, Term(interval)), bought.price_id, on_sale=False)
    if plan:
        await change(membership, plan_id=plan.id)
        membership.plan = plan


async def _note_collectors_attempts(membership: Membership, before: State, after: State, now: datetime) -> None:
    """Ours and the member's are recorded as intents."""
    if after.recovery:
        for _ in range(before.recovery.collector_attempts if before.recovery else 0, after.recovery.collector_attempts):
            await timeline.note(membership, now, "attempt by the collector", after.recovery.decline)
