"""How long access lasts after a failed renewal."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from billing.rules.actions import Outcome
from billing.rules.declines import DeclineClass
from billing.rules.ledger import Invoice
from billing.rules.policy import PolicyKind
from billing.rules.position import Position, charges
from billing.rules.state import Facts, Outage, Recovery

STALE_WARNING = timedelta(hours=12)
"""A deadline that moves by more than this needs a warning of its own."""
LANDING = timedelta(hours=2)
"""Time for the collector's attempt to be made and read, before we warn that it was the last."""
LONGEST_WAIT = timedelta(days=30)


def extension(recovery: Recovery, facts: Facts, position: Position) -> datetime | None:
    """How far the decline or the policy carries a member who is still inside."""
    invoice, until = position.unpaid, recovery.extended_until
    if invoice is None or not facts.state.standing.entitles:
        return until
    decline, earned = recovery.decline, None
    if decline is DeclineClass.DEBIT or (decline.takes_time and unattended(recovery, facts, invoice)):
        earned = min(recovery.collection_ends_at, recovery.started_at + LONGEST_WAIT)
    elif recovery.policy.kind is PolicyKind.STRIPE and decline.worth_retrying and invoice.next_attempt_at:
        earned = invoice.next_attempt_at + LANDING + recovery.policy.warning
    return max(filter(None, [until, earned]), default=None)


def unattended(recovery: Recovery, facts: Facts, invoice: Invoice) -> bool:
    """Whether the latest attempt was made without the member, so that they could not have answered their bank."""
    match charges(facts, invoice.id)[-1:]:
        case [(charge, attempt)] if attempt.outcome is Outcome.NEEDS_AUTHENTICATION:
            return not charge.by_member
    return recovery.told_at is None or invoice.collector_attempts > recovery.collector_attempts


def grace_end(recovery: Recovery, outages: Iterable[Outage]) -> datetime:
    """The policy's grace, plus the time for which the member could not have paid because we were down."""
    ends_at = recovery.started_at + recovery.policy.grace
    for outage in outages:
        if outage.started_at < ends_at:
            ends_at += max(outage.ended_at - max(outage.started_at, recovery.started_at), timedelta())
    return min(max(ends_at, recovery.extended_until or ends_at), recovery.grace_cap_at)


def promised_until(recovery: Recovery, outages: Iterable[Outage]) -> datetime:
    ends_at = grace_end(recovery, outages)
    return max(ends_at, recovery.given_until or ends_at)


def warned_of(deadline: datetime, recovery: Recovery) -> datetime | None:
    """When the member was warned of this deadline, if they were."""
    if recovery.warned_at and recovery.warned_at >= deadline - recovery.policy.warning - STALE_WARNING:
        return recovery.warned_at
    return None


def access_end(recovery: Recovery, outages: Iterable[Outage], now: datetime) -> datetime:
    """Until the warning has gone out, this keeps moving ahead, so nobody is removed unwarned."""
    deadline = promised_until(recovery, outages)
    return max(deadline, (warned_of(deadline, recovery) or now) + recovery.policy.warning)
