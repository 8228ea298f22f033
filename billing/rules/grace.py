"""How long access lasts after a failed renewal."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from billing.rules.state import Outage, Recovery

STALE_WARNING = timedelta(hours=12)
"""A deadline that moves by more than this needs a warning of its own."""


def grace_end(recovery: Recovery, outages: Iterable[Outage]) -> datetime:
    """The policy's grace, plus the time for which the member could not have paid because we were down."""
    ends_at = recovery.started_at + recovery.policy.grace
    for outage in outages:
        if outage.started_at < ends_at:
            ends_at += max(outage.ended_at - max(outage.started_at, recovery.started_at), timedelta())
    return min(ends_at, recovery.grace_cap_at)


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
