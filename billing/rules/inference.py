"""The collector's retry settings cannot be read, so they are inferred from what it did with failed renewals."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum, auto

from billing.rules.money import Interval
from billing.rules.policy import Policy, PolicyKind


class LastStep(StrEnum):
    """What the collector does to a subscription when it gives up on a renewal."""

    NOTHING = auto()
    CANCELS = auto()
    MARKS_UNPAID = auto()
    PAUSES = auto()
    PAUSES_AT_ONCE = auto()
    """At the first failure, whether or not it goes on to retry."""


class Fight(StrEnum):
    """Any last step but `NOTHING` fights every policy. These fight some."""

    OFF_UNDER_WEAVE = auto()
    OFF_UNDER_STRIPE = auto()
    OUTLASTS_COLLECTION = auto()


@dataclass(frozen=True)
class Sighting:
    """A renewal that failed in a way that the collector would retry."""

    failed_at: datetime
    attempts: int
    next_attempt_at: datetime | None = None
    last_step: LastStep | None = None
    """None unless the collector was seen to take it. It was not if the invoice was paid first, or we stopped it."""
    gave_up_at: datetime | None = None
    cut_short: bool = False
    """We stopped the collector's retries, so having had none says nothing about its settings."""

    @property
    def ran_out(self) -> bool:
        return self.last_step not in (None, LastStep.PAUSES_AT_ONCE) and not self.cut_short

    @property
    def retried(self) -> bool:
        return self.attempts > 1 or self.next_attempt_at is not None


@dataclass(frozen=True)
class Inferred:
    """None where too little has been seen."""

    retries: bool | None
    last_step: LastStep | None
    lasts_at_least: timedelta


def infer(sightings: Iterable[Sighting]) -> Inferred:
    """Settings get changed, so the newest sighting that shows one decides it."""
    newest_first = sorted(sightings, key=lambda each: each.failed_at, reverse=True)
    retries = next((each.retried for each in newest_first if each.retried or each.ran_out), None)
    last_step = next((each.last_step for each in newest_first if each.last_step), None)
    whole_since = next((each.failed_at for each in newest_first if each.ran_out), None)
    spans = [
        moment - each.failed_at
        for each in newest_first
        if each.retried and each.failed_at >= (whole_since or each.failed_at)
        if (moment := each.next_attempt_at or each.gave_up_at)
    ]
    return Inferred(retries, last_step, max(spans, default=timedelta()))


def fight_with(inferred: Inferred, policy: Policy, interval: Interval) -> Fight | None:
    if policy.kind is PolicyKind.FIXED or inferred.retries is None:
        return None
    if not inferred.retries:
        return Fight.OFF_UNDER_WEAVE if policy.kind is PolicyKind.WEAVE else Fight.OFF_UNDER_STRIPE
    return Fight.OUTLASTS_COLLECTION if inferred.lasts_at_least > policy.window_on(interval) else None
