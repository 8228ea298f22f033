"""The one way that a membership changes: read the collector, decide, commit, act. Callers hold the buyer's lane."""

from dataclasses import replace
from datetime import datetime

from billing import holds, timeline
from billing.door import wanting
from billing.memberships import intents, setups, store
from billing.messages import alerts, notices
from billing.ports import KeyRejected, Reason, Refused, TryLater
from billing.records.database import atomic, change
from billing.records.models import Membership, Plan
from billing.rules.actions import Action, Charge, Subscribe, UseCard
from billing.rules.decide import Decision, decide
from billing.rules.ledger import InvoiceState, Ledger
from billing.rules.state import Ending, Facts, Standing, State
from billing.services import Services
from billing.views import AlertKind, HoldReason, Resolution
from billing.work.due import or_at_audit, rest, wake


async def review_due(services: Services, membership: Membership) -> datetime | None:
    decision = await review(services, membership)
    if decision.actions:
        raise TryLater(
            f"Stripe has not carried out {type(decision.actions[0]).__name__} for {membership.stripe_customer_id}"
        )
    return _next_look(decision, services.now())


async def review_now(services: Services, membership: Membership) -> Decision:
    """A review out of turn. It is first made due, so that the worker finishes whatever we cannot."""
    await wake(Membership.filter(id=membership.id), services.now())
    await membership.refresh_from_db()
    decision = await review(services, membership)
    if not decision.actions:
        await rest(membership, _next_look(decision, services.now()))
    return decision


async def review(services: Services, membership: Membership) -> Decision:
    """Each call to the collector follows a fresh read, and is followed by one."""
    tried: set[Action] = set()
    while True:
        try:
            facts = await _read(services, membership)
        except KeyRejected:
            await holds.place(membership.creator_id, HoldReason.KEY_REJECTED, services.now())
            raise
        decision = decide(facts, store.policies_of(membership.offer).on(facts.interval), services.now())
        await _commit(membership, facts, decision, services.now())
        action = next((action for action in decision.actions if action not in tried), None)
        if action is None:
            return decision
        tried.add(action)
        await intents.perform(services, membership, action)


def _next_look(decision: Decision, now: datetime) -> datetime | None:
    return or_at_audit(decision.look_at, now) if decision.position.live else decision.look_at


async def _read(services: Services, membership: Membership) -> Facts:
    ledger, saved_card, asked_to_renew = Ledger(), None, False
    if membership.stripe_customer_id:
        saved_card, asked_to_renew = await setups.finished(services, membership)
        ledger = await services.collector.read(await store.account_of(services, membership))
    else:
        await store.load_related(membership)
    attempts = await intents.settled_attempts(membership, ledger, services.now())
    facts = await store.load_facts(membership, ledger, attempts)
    return replace(facts, saved_card=saved_card, asked_to_renew=asked_to_renew) if saved_card else facts


@atomic
async def _commit(membership: Membership, facts: Facts, decision: Decision, now: datetime) -> None:
    before, after = facts.state, decision.state
    if decision.recovered:
        await store.save_recovery(membership, decision.recovered)
        await timeline.note(membership, now, "recovered", decision.recovered.cause)
    await store.save_state(membership, after)
    await _note_collectors_attempts(membership, before, after, now)
    just_cancelled = after.end_reason is Ending.CANCELLED and before.end_reason is None
    if after.paid_through != before.paid_through or just_cancelled:
        await change(membership, link_serial=membership.link_serial + 1)
    if after.paid_through != before.paid_through:
        await _follow_plan(membership, decision)
        await timeline.note(membership, now, "paid through", after.paid_through)
    if after.standing is not before.standing:
        why = after.end_reason or (after.recovery and after.recovery.decline)
        await timeline.note(membership, now, f"standing: {after.standing}", why)
    if facts.saved_card and not any(isinstance(action, UseCard | Charge | Subscribe) for action in decision.actions):
        await change(membership, stripe_setup_id=None)
    await wanting.update_seats(membership.creator_id, membership.person_id, now)
    await notices.queue(membership, after, decision.notices, now)
    await _update_alerts(membership, decision, now)


async def _follow_plan(membership: Membership, decision: Decision) -> None:
    subscription = decision.position.subscription
    plan = subscription and await Plan.get_or_none(offer_id=membership.offer_id, stripe_price_id=subscription.price_id)
    if plan:
        await change(membership, plan_id=plan.id)


async def _note_collectors_attempts(membership: Membership, before: State, after: State, now: datetime) -> None:
    """Ours and the member's are recorded as intents."""
    if after.recovery:
        for _ in range(before.recovery.collector_attempts if before.recovery else 0, after.recovery.collector_attempts):
            await timeline.note(membership, now, "attempt by the collector", after.recovery.decline)


async def _update_alerts(membership: Membership, decision: Decision, now: datetime) -> None:
    state, invoice = decision.state, decision.position.unpaid
    obstacle = Refused(Reason.OTHER, invoice.obstacle) if invoice and invoice.obstacle and state.renews else None
    collected = decision.ledger.invoice(state.recovery.invoice_id) if state.recovery and state.renews else None
    voided = collected is not None and collected.state is InvoiceState.VOID and invoice is None
    open_now = await alerts.open_about(membership)
    for kind, holds_now in (
        (AlertKind.REMOVAL_HELD, decision.held_too_long),
        (AlertKind.NOT_ISSUED, obstacle is not None),
        (AlertKind.VOIDED, voided),
    ):
        if holds_now or kind in open_now:
            await alerts.keep(kind, membership, now, while_=holds_now, cause=obstacle)
    if open_now and (state.end_reason or state.standing is Standing.PAID):
        resolution = Resolution.ENDED if state.end_reason else Resolution.PAID
        await alerts.resolve([AlertKind.UNREACHABLE, AlertKind.TIME_ASKED], membership, resolution, now)
