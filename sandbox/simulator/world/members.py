"""The population: one member for each seed and number, whatever is later done about their renewal."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from sandbox.simulator.world.cards import DAY, Card, declined_card
from sandbox.simulator.world.luck import Luck
from sandbox.simulator.world.unknowns import Unknowns

_NEW_YEAR = datetime(2026, 1, 1, tzinfo=UTC)
_STRIPE_RETRY_DAYS = (1.5, 3.0, 4.5, 6.0, 7.5, 9.5, 11.5, 13.5)
_LEAST_CHANCE_OF_ACTING = 0.02
_ONE_SITTING = timedelta(hours=12)


@dataclass(frozen=True)
class Member:
    luck: Luck
    unknowns: Unknowns
    failed_at: datetime
    card: Card
    stripe_retries: tuple[datetime, ...]
    reachable: bool
    has_another_card: bool

    def acts_at(self, told_at: datetime, earlier: Sequence[datetime]) -> datetime | None:
        """When a delivered message moves them to pay, if it does. Messages read together count as one."""
        if earlier and told_at - earlier[-1] < _ONE_SITTING:
            return None
        day = (told_at - self.failed_at).days
        if not self.luck.happens(f"acts on day {day}", chance_of_acting(self.unknowns, len(earlier))):
            return None
        return told_at + self.luck.wait(f"delay on day {day}", self.unknowns.delay_days)


def chance_of_acting(unknowns: Unknowns, earlier_messages: int) -> float:
    interest = (unknowns.acts_on_first - _LEAST_CHANCE_OF_ACTING) * unknowns.interest_kept**earlier_messages
    return _LEAST_CHANCE_OF_ACTING + interest


def member(seed: int, number: int, unknowns: Unknowns) -> Member:
    luck = Luck(seed, number)
    failed_at = _NEW_YEAR + timedelta(minutes=int(luck.fraction("renewal") * 365 * 24 * 60))
    return Member(
        luck=luck,
        unknowns=unknowns,
        failed_at=failed_at,
        card=declined_card(luck, unknowns, failed_at),
        stripe_retries=tuple(
            failed_at + DAY * (day + luck.fraction(f"retry {day}") - 0.5) for day in _STRIPE_RETRY_DAYS
        ),
        reachable=not luck.happens("unreachable", unknowns.unreachable),
        has_another_card=luck.happens("another card", unknowns.has_another_card),
    )
