"""When to decide again, if no news comes first."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from billing.rules import recovery as recoveries
from billing.rules import reminders, upkeep
from billing.rules.actions import Outcome
from billing.rules.ledger import Invoice
from billing.rules.policy import REST
from billing.rules.position import Position
from billing.rules.settling import SETTLING
from billing.rules.state import Facts, State

FOR_NEWS = timedelta(hours=2), timedelta(hours=12), timedelta(days=1), timedelta(days=2), recoveries.PATIENCE
"""A renewal is charged about an hour after it falls due. These looks are for when no webhook says how it went."""
WHILE_WAITING = timedelta(hours=12)
WHILE_DISPUTED = timedelta(days=7)


def next_look(facts: Facts, position: Position, state: State, now: datetime) -> datetime | None:
    return min((at for at in _looks(facts, position, state, now) if at and at > now), default=None)


def _looks(facts: Facts, position: Position, state: State, now: datetime) -> Iterator[datetime | None]:
    invoice = position.unpaid
    yield from reminders.times(facts, state)
    yield from upkeep.checkout_deadlines(facts.ledger)
    yield from (attempt.at + SETTLING for attempt in facts.attempts if attempt.outcome is Outcome.UNKNOWN)
    if position.processing or (invoice and invoice.obstacle):
        yield now + WHILE_WAITING
    if state.dispute:
        yield now + WHILE_DISPUTED
    if recovery := state.recovery:
        yield from (state.access_until, recovery.retry.at if recovery.retry else None)
        if not recovery.ending:
            yield from (recovery.collection_ends_at, _after_collector(invoice, now))
    elif state.renews and state.paid_through and not position.outside:
        due_at = recoveries.due_since(state.paid_through, facts, position)
        yield invoice.due_at if invoice else None
        yield from (due_at + after for after in FOR_NEWS)
    elif not state.endless:
        yield from (state.access_until, recoveries.billed_anyway_by(facts, position))


def _after_collector(invoice: Invoice | None, now: datetime) -> datetime | None:
    """When its next attempt will have landed. Just after a failure it may not yet show that it plans one."""
    if invoice and invoice.next_attempt_at:
        return max(invoice.next_attempt_at, now) + REST
    return invoice.decline.at + REST if invoice and invoice.automatic and invoice.decline else None
