"""A policy as a timeline, for a renewal that fails for want of funds and is never paid."""

from datetime import timedelta
from enum import StrEnum, auto

from billing.rules import reminders
from billing.rules.money import Interval
from billing.rules.policy import Policy, PolicyKind


class Milestone(StrEnum):
    RETRY = auto()
    REMINDER = auto()
    LAST_WARNING = auto()
    REMOVAL = auto()


def outline(policy: Policy, interval: Interval) -> dict[timedelta, list[Milestone]]:
    """What has a date that can be known beforehand, by its time after the failure."""
    grace = policy.grace_on(interval)
    steps = [(at, Milestone.RETRY) for at in policy.retries if at < policy.window_on(interval)]
    if policy.kind is not PolicyKind.STRIPE:
        steps += [(at, Milestone.REMINDER) for at in reminders.in_grace(policy, grace - policy.warning)]
        steps += [(grace - policy.warning, Milestone.LAST_WARNING), (grace, Milestone.REMOVAL)]
    return {at: [what for when, what in steps if when == at] for at in sorted({at for at, _ in steps})}
