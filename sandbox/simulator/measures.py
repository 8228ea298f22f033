"""What is counted, from the record of charges, messages and removals, by one rule for every contender."""

from collections import Counter
from dataclasses import dataclass, field, fields
from datetime import timedelta
from itertools import accumulate

from sandbox.simulator.world.cards import DAY
from sandbox.simulator.world.renewal import MONTH, By, Charge, Renewal

STEP = timedelta(hours=6)


def attempts(renewal: Renewal) -> list[Charge]:
    """Charges made by Stripe or the seller, the failed renewal included. A retry that Stripe skips is no charge."""
    return [charge for charge in renewal.charges if charge.by is not By.MEMBER]


def hard_decline_retries(renewal: Renewal) -> list[Charge]:
    dead_cards, retries = set(), []
    for charge in renewal.charges:
        if charge.card in dead_cards and charge.by is not By.MEMBER:
            retries.append(charge)
        if charge.refusal and charge.refusal.final:
            dead_cards.add(charge.card)
    return retries


def collisions(renewal: Renewal) -> list[Charge]:
    ours = (charge for charge in renewal.charges if charge.by is By.SELLER)
    return [charge for charge in ours if charge.stripe_next_at and charge.stripe_next_at - charge.at <= DAY]


def unpaid_access(renewal: Renewal) -> timedelta:
    return min(filter(None, (renewal.paid_at, renewal.removed_at, renewal.ends_at))) - renewal.member.failed_at


def removed_unwarned(renewal: Renewal) -> bool:
    if renewal.removed_at is None:
        return False
    owed = min(DAY, renewal.removed_at - renewal.member.failed_at)
    return renewal.warned_at is None or renewal.removed_at - renewal.warned_at < owed


@dataclass
class Tally:
    """Exact sums, so that the total does not depend on how the work was divided."""

    failures: int = 0
    attempts: int = 0
    messages: int = 0
    hard_decline_retries: int = 0
    collisions: int = 0
    removed_unwarned: int = 0
    unpaid_access: timedelta = timedelta()
    recoveries_by_step: Counter[int] = field(default_factory=Counter)

    def count(self, renewal: Renewal) -> None:
        self.failures += 1
        self.attempts += len(attempts(renewal))
        self.messages += len(renewal.told)
        self.hard_decline_retries += len(hard_decline_retries(renewal))
        self.collisions += len(collisions(renewal))
        self.removed_unwarned += removed_unwarned(renewal)
        self.unpaid_access += unpaid_access(renewal)
        if renewal.paid_at:
            self.recoveries_by_step[(renewal.paid_at - renewal.member.failed_at) // STEP] += 1

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(getattr(self, each.name) + getattr(other, each.name) for each in fields(self)))

    @property
    def recovered(self) -> float:
        return self.recoveries_by_step.total() / self.failures

    def figures(self) -> dict[str, float]:
        return {
            "recovered": round(self.recovered, 4),
            "attempts_per_failure": round(self.attempts / self.failures, 3),
            "hard_decline_retries": self.hard_decline_retries,
            "collisions": self.collisions,
            "unpaid_access_days": round(self.unpaid_access / DAY / self.failures, 3),
            "removed_unwarned": self.removed_unwarned,
        }

    def recovered_by_day(self) -> dict[float, float]:
        totals = accumulate((self.recoveries_by_step[step] for step in range(MONTH // STEP)), initial=0)
        return {step * STEP / DAY: total / self.failures for step, total in enumerate(totals)}
