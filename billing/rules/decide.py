"""The one decision: from the facts of a membership to its state, the work to do, and when to look again."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from billing.rules import credit, endings, grace, notices, reminders, restraint, upkeep
from billing.rules import recovery as recoveries
from billing.rules.actions import Action, Cancel, Charge, Outcome, Refund
from billing.rules.ledger import Basis, Invoice, Ledger
from billing.rules.money import Money
from billing.rules.notices import Notice
from billing.rules.policy import REST, Policy
from billing.rules.position import Position, position_of
from billing.rules.restraint import Would
from billing.rules.settling import SETTLING
from billing.rules.state import Debits, Ending, Facts, Recovery, Standing, State, Wish

# A renewal is charged about an hour after it falls due. These looks are for when no webhook says how it went.
LOOKS_FOR_NEWS = (timedelta(hours=2), timedelta(hours=12), timedelta(days=1), timedelta(days=2), recoveries.PATIENCE)
LOOK_WHILE_WAITING = timedelta(hours=12)
LOOK_WHILE_DISPUTED = timedelta(days=7)
LONG_HOLD = timedelta(hours=72)
SLOWEST_PAYMENT = timedelta(days=14)


@dataclass(frozen=True)
class Decision:
    state: State
    ledger: Ledger
    position: Position
    recovered: Recovery | None
    """The recovery that this decision records as paid."""
    payable: Invoice | None
    actions: tuple[Action, ...]
    notices: tuple[Notice, ...]
    would: tuple[Would, ...]
    held_too_long: bool
    """The member's time ran out long ago, and a payment in flight still keeps them in."""
    overpaid: bool
    """A refund is due that is not ours to make."""
    look_at: datetime | None


def decide(facts: Facts, policy: Policy, now: datetime) -> Decision:
    facts = endings.without_stale_wish(facts)
    before, recovered = facts.state, None
    position = position_of(facts, now)
    recovery = before.recovery
    if recovery and position.paid_through and position.paid_through > recovery.unpaid_since:
        if recovery.ending is None:
            recovered = recoveries.recovered(credit.count_lock_out(recovery, facts, now), facts, position, now)
        recovery = None
    grown = position.paid_through and (before.paid_through is None or position.paid_through > before.paid_through)
    if grown and position.furthest and position.furthest.subscription_id:
        facts = replace(
            facts, state=replace(before, credited_until=credit.after_payment(recovered, facts, position, now))
        )
        position = position_of(facts, now)
    if recovery := recovery or recoveries.begin(facts, position, policy, now):
        recovery = recoveries.once_live(recovery, facts, position, policy, now)
        recovery = recoveries.follow(recovery, facts, position, now)

    called_for = (
        *upkeep.after_recovery(recovered, facts, position),
        *upkeep.actions_for(facts, position, recovery, now),
    )
    actions = tuple(each for each in called_for if restraint.allows(each, facts, position))
    withheld = [each for each in called_for if each not in actions]
    state = _state(facts, position, recovery, any(isinstance(each, Charge) for each in actions), now)
    state = replace(state, bills_on=any(map(restraint.stops_billing, withheld)))
    news = [*notices.changes(facts, position, state, recovered), *reminders.due(facts, state, now)]
    would = restraint.would(facts, state, withheld)
    if facts.watching:
        state = replace(state, recovery=state.recovery and replace(state.recovery, retry=None))
        news = [notice for notice in news if notice.kind in restraint.ANSWERS]
    return Decision(
        state=state,
        ledger=facts.ledger,
        position=position,
        recovered=recovered,
        payable=recoveries.payable(recovery, position, now),
        actions=actions,
        notices=tuple(notice for notice in news if notices.still_true(notice.kind, state)),
        would=would,
        held_too_long=_held_too_long(state, position, now),
        overpaid=any(isinstance(each, Refund) for each in withheld),
        look_at=min((at for at in _looks(facts, position, state, now) if at and at > now), default=None),
    )


def _state(facts: Facts, position: Position, recovery: Recovery | None, charging: bool, now: datetime) -> State:
    before, live = facts.state, position.live
    goes_on = bool(live or position.unpaid or position.outside or upkeep.gets_successor(facts, position, now))
    renews = goes_on and not position.cancelled and not position.reversed
    access_until: datetime | None
    if _let_in_on_trust(facts, position):
        standing, access_until, end_reason = Standing.CLEARING, None, None
    elif recovery:
        end_reason = endings.who_cancelled(before, position) if _given_up_by_choice(recovery, position) else None
        access_until = _access_in_grace(recovery, facts, end_reason is not None, now)
        if position.revoked:
            end_reason, access_until = endings.why_it_ends(before, position), recovery.unpaid_since
        held = before.standing.entitles and (position.in_flight or charging)
        standing = Standing.GRACE if now < access_until or held else _once_out(recovery, position, now)
        if standing is Standing.ENDED:
            end_reason = end_reason or Ending.UNPAID
        elif standing is Standing.GRACE:
            recovery = credit.count_lock_out(recovery, facts, now)
    else:
        standing = _standing(facts, position, renews, now)
        access_until = position.paid_through
        end_reason = None if renews or standing is Standing.PENDING else endings.why_it_ends(before, position)
    return State(
        standing=standing,
        end_reason=end_reason,
        paid_through=position.paid_through,
        credited_until=None if position.revoked else before.credited_until,
        access_until=access_until,
        renews=renews and not (recovery and recovery.ending),
        resumable=standing.entitles and recovery is None and _can_be_kept(facts, position, end_reason),
        pending=position.processing is not None and position.processing.by_debit,
        card=position.card,
        backup=before.backup,
        wish=None if _granted(before.wish, position) else before.wish,
        wished_at=before.wished_at,
        wished_by_creator=before.wished_by_creator,
        wanted_price_id=None
        if not renews or (live and live.price_id == before.wanted_price_id)
        else before.wanted_price_id,
        basis=position.basis,
        dispute=position.dispute,
        forfeited=before.forfeited,
        unwanted=before.unwanted,
        renewal_held=_renewal_held(facts, position, recovery),
        unclaimed=before.unclaimed,
        imported=before.imported and position.subscription is None,
        followed=position.followed,
        own_price=_own_price(facts.ledger, position),
        from_balance=position.from_balance,
        balance_due_at=live.renews_at if live and live.from_balance and not live.failed_at else None,
        recovery=recovery,
    )


def _own_price(ledger: Ledger, position: Position) -> Money | None:
    subscription, furthest = position.subscription, position.furthest
    if furthest and position.basis in (Basis.PASS, Basis.LIFETIME):
        return furthest.price if furthest.from_balance else None
    billed = (
        ledger.invoices_of(subscription) if subscription and (subscription.adjusted or position.from_balance) else []
    )
    return next((each.price for each in reversed(billed) if not each.deferral), None)


def _standing(facts: Facts, position: Position, renews: bool, now: datetime) -> Standing:
    before = facts.state.standing
    if position.paid_through is None:
        return Standing.PENDING if before is Standing.PENDING else Standing.ENDED
    adopted = position.live is not None and position.live.adopted_at is not None
    awaited = (before.entitles or adopted) and (renews or position.in_flight)
    if now >= position.paid_through and not awaited:
        return Standing.ENDED
    yet_to_pay = position.basis is Basis.SUBSCRIPTION and all(
        each.basis is Basis.GIFT for each in facts.ledger.purchases
    )
    return Standing.TRIAL if facts.had_trial and yet_to_pay else Standing.PAID


def _can_be_kept(facts: Facts, position: Position, end_reason: Ending | None) -> bool:
    stopped_for_cause = (
        end_reason is Ending.BY_CREATOR or facts.barred or position.disputed or position.revoked or position.followed
    )
    return position.cancelled and (position.live is not None or position.outside) and not stopped_for_cause


def _let_in_on_trust(facts: Facts, position: Position) -> bool:
    payment, standing = position.processing, facts.state.standing
    if payment is None or payment.renewal or not payment.by_debit:
        return False
    let_us_down = any(isinstance(attempt.action, Cancel) for attempt in facts.attempts)
    return standing is Standing.CLEARING or (facts.debits is Debits.AT_ONCE and not (standing.entitles or let_us_down))


def _once_out(recovery: Recovery, position: Position, now: datetime) -> Standing:
    return Standing.LAPSED if recoveries.collecting(recovery, position, now) else Standing.ENDED


def _given_up_by_choice(recovery: Recovery, position: Position) -> bool:
    return recovery.ending is Ending.CANCELLED if recovery.ending else position.cancelled


def _access_in_grace(recovery: Recovery, facts: Facts, cancelled: bool, now: datetime) -> datetime:
    """Someone who has cancelled, or is out already, keeps the grace that was promised, and is owed no warning."""
    before = facts.state
    if not (cancelled or before.standing in (Standing.LAPSED, Standing.ENDED)):
        return grace.access_end(recovery, facts.outages, now)
    promised = grace.promised_until(recovery, facts.outages)
    return max(promised, before.access_until or now) if before.recovery else promised


def _held_too_long(state: State, position: Position, now: datetime) -> bool:
    if state.standing is Standing.GRACE:
        return now >= (state.access_until or now) + LONG_HOLD
    payment = position.processing
    return state.standing.entitles and payment is not None and now >= payment.period_start + SLOWEST_PAYMENT


def _granted(wish: Wish | None, position: Position) -> bool:
    """With no live subscription to carry it, a cancellation is remembered here, so that none is started."""
    live = position.live
    return live is not None and live.ending if wish is Wish.CANCEL else live is None or not live.ending


def _renewal_held(facts: Facts, position: Position, recovery: Recovery | None) -> bool:
    if position.live is None or facts.state.wish is Wish.CANCEL or position.followed or facts.watching:
        return False
    if position.live.ending:
        return facts.state.renewal_held or (facts.state.unclaimed and facts.state.wish is Wish.KEEP)
    return facts.holds_renewal and recovery is None


def _looks(facts: Facts, position: Position, state: State, now: datetime) -> list[datetime | None]:
    invoice = position.unpaid
    looks: list[datetime | None] = [*reminders.times(facts, state)]
    looks += [attempt.at + SETTLING for attempt in facts.attempts if attempt.outcome is Outcome.UNKNOWN]
    if position.processing or (invoice and invoice.obstacle):
        looks.append(now + LOOK_WHILE_WAITING)
    looks += [now + LOOK_WHILE_DISPUTED if state.dispute else None, *upkeep.checkout_deadlines(facts.ledger)]
    if recovery := state.recovery:
        looks += [state.access_until, recovery.retry.at if recovery.retry else None]
        looks += [] if recovery.ending else [recovery.collection_ends_at, _after_collector(invoice, now)]
    elif state.renews and state.paid_through and not position.outside:
        due_at = recoveries.due_since(state.paid_through, facts, position)
        looks += [invoice.due_at if invoice else None, *(due_at + after for after in LOOKS_FOR_NEWS)]
    elif not state.endless:
        looks.append(state.access_until)
    return looks


def _after_collector(invoice: Invoice | None, now: datetime) -> datetime | None:
    """When its next attempt will have landed. Just after a failure it may not yet show that it plans one."""
    if invoice and invoice.next_attempt_at:
        return max(invoice.next_attempt_at, now) + REST
    return invoice.decline.at + REST if invoice and invoice.automatic and invoice.decline else None
