"""Paid time that no invoice shows. A late payment buys a period that began before the member could use it."""

from dataclasses import replace
from datetime import datetime, timedelta

from billing.rules.actions import Cause
from billing.rules.position import Position
from billing.rules.state import Facts, Recovery

LEAST = timedelta(days=1)
"""What a payment buys even if its period is over: time to get in, and for a new subscription to be started."""


def count_lock_out(recovery: Recovery, facts: Facts, now: datetime) -> Recovery:
    """Called as access returns."""
    if facts.state.standing.entitles or facts.locked_out_since is None:
        return recovery
    return replace(recovery, locked_out=recovery.locked_out + (now - facts.locked_out_since))


def after_payment(recovered: Recovery | None, facts: Facts, position: Position, now: datetime) -> datetime | None:
    """Call when the paid time has just grown."""
    before, paid_through = facts.state, position.paid_through or now
    lost = timedelta()
    if recovered and recovered.cause is not Cause.NEW_SUBSCRIPTION:
        lost = recovered.locked_out
    elif before.debit_pending and not before.standing.entitles:
        lost = now - max((invoice.period_start for invoice in facts.ledger.settled), default=now)
    until = paid_through + timedelta(days=round(lost / timedelta(days=1)))
    carried_on = position.live and before.standing.entitles
    if until <= now and (recovered or before.debit_pending) and not (carried_on or position.cancelled):
        until = now + LEAST
    return until if until > paid_through else before.credited_until
