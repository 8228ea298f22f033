"""The one decision: from the facts of a membership to its state, the work to do, and when to look again."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from billing.rules import credit, endings, looks, notices, reminders, restraint, standing, upkeep
from billing.rules import recovery as recoveries
from billing.rules.actions import Action, Attempt, Charge, Outcome, Refund, Sell, Subscribe
from billing.rules.ledger import Invoice, Ledger
from billing.rules.notices import Notice
from billing.rules.policy import Policy
from billing.rules.position import Position, position_of
from billing.rules.restraint import Would
from billing.rules.state import Facts, Recovery, Standing, State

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
    overpaid_at: datetime | None
    """When the latest payment was made whose refund is due, and is not ours to make."""
    sale_refused_at: datetime | None
    """When the collector last refused to sell to them, if it did so twice running and has sold them nothing since."""
    look_at: datetime | None


def decide(facts: Facts, policy: Policy, now: datetime) -> Decision:
    """First what has been paid and what is being recovered, then what to do, then where that leaves the member."""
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
        credited_until = credit.after_payment(recovered, facts, position, now)
        facts = replace(facts, state=replace(before, credited_until=credited_until))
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

    charging = any(isinstance(each, Charge) for each in actions)
    state = standing.state_of(facts, position, recovery, now, charging=charging)
    state = replace(state, bills_on=any(map(restraint.stops_billing, withheld)))
    news = [*notices.changes(facts, position, state, recovered), *reminders.due(facts, state, now)]
    would = restraint.would(facts, state, withheld)
    if facts.watching:
        state = replace(state, recovery=state.recovery and replace(state.recovery, retry=None))
        news = [notice for notice in news if notice.kind in restraint.ANSWERS]
    unrefunded = {each.invoice_id for each in withheld if isinstance(each, Refund)}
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
        overpaid_at=max((each.settled_at for each in facts.ledger.invoices if each.id in unrefunded), default=None),
        sale_refused_at=_sale_refused_at(facts.attempts),
        look_at=looks.next_look(facts, position, state, now),
    )


def _held_too_long(state: State, position: Position, now: datetime) -> bool:
    if state.standing is Standing.GRACE:
        return now >= (state.access_until or now) + LONG_HOLD
    payment = position.processing
    return state.standing.entitles and payment is not None and now >= payment.period_start + SLOWEST_PAYMENT


def _sale_refused_at(attempts: tuple[Attempt, ...]) -> datetime | None:
    last_two = [each for each in attempts if isinstance(each.action, Subscribe | Sell)][-2:]
    return last_two[-1].at if [each.outcome for each in last_two] == [Outcome.REFUSED] * 2 else None
