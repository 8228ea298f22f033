"""The figures, as the chat and the dashboard are given them. docs/figures.md defines each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from enum import StrEnum, auto

from billing.rules.actions import Cause
from billing.rules.declines import DeclineClass
from billing.rules.money import Money
from billing.rules.state import Ending
from billing.views import LeaveReason, Profile

Amounts = tuple[Money, ...]
"""One for each currency that has any, since currencies are never added together."""


def by_currency(amounts: Iterable[Money]) -> Amounts:
    sums: Counter[str] = Counter()
    for amount in amounts:
        sums[amount.currency] += amount.amount_minor
    return tuple(Money(minor, currency) for currency, minor in sorted(sums.items()) if minor)


class Span(StrEnum):
    WEEK = auto()
    MONTH = auto()
    QUARTER = auto()
    YEAR = auto()

    def up_to(self, last: date) -> Period:
        days = {"week": 7, "month": 30, "quarter": 90, "year": 365}[self]
        return Period(last - timedelta(days - 1), last)


@dataclass(frozen=True)
class Period:
    """Whole days in UTC, the first and the last included."""

    first: date
    last: date

    @property
    def starts_at(self) -> datetime:
        return datetime.combine(self.first, time(), UTC)

    @property
    def ends_at(self) -> datetime:
        return datetime.combine(self.last + timedelta(1), time(), UTC)

    @property
    def days(self) -> list[date]:
        """With the day before the first, which shows where the period began."""
        return [self.first + timedelta(after) for after in range(-1, (self.last - self.first).days + 1)]


class Reach(StrEnum):
    """How our last request for payment got to a member before they lost access."""

    TELEGRAM = auto()
    EMAIL = auto()
    NONE = auto()


@dataclass(frozen=True)
class Sum:
    count: int = 0
    amounts: Amounts = ()

    def __add__(self, other: Sum) -> Sum:
        return Sum(self.count + other.count, by_currency(self.amounts + other.amounts))


@dataclass(frozen=True)
class Growth:
    members: list[int]
    """At the end of each of the period's days."""
    mrr: Mapping[str, list[Money]]
    """The same, for each currency that had any."""
    joined: int
    on_trial: int
    leaving: int


@dataclass(frozen=True)
class Churn:
    chose: Counter[LeaveReason | None]
    lost: Counter[DeclineClass]
    reach: Counter[Reach]
    came_back: int
    """Of those who were lost."""
    neither: Counter[Ending]
    unpaid_days: int
    unpaid_worth: Amounts

    @property
    def total(self) -> int:
        return self.chose.total() + self.lost.total() + self.neither.total()


@dataclass(frozen=True)
class Debt:
    member: Profile
    offer_name: str
    owed: Money
    """Zero where they pay outside, and no amount was recorded."""
    has_access: bool
    until: datetime
    """The end of their access or, once that is lost, of collection."""
    unreachable: bool


@dataclass(frozen=True)
class Risk:
    total: Sum
    soonest: list[Debt]


@dataclass(frozen=True)
class Takings:
    paid: Sum
    outside: Amounts
    """The part that did not go through Stripe."""
    returned: Amounts
    fees: Amounts
    """The platform's."""
    kept: Amounts


@dataclass(frozen=True)
class Doorway:
    removed: int
    still_inside: int
    unreachable: int
    unwarned: int
    """Of the unreachable, those whose renewal has failed."""


@dataclass(frozen=True)
class Source:
    tag: str
    members: int
    mrr: Amounts
    joined: int
    left: int
    kept: Amounts


@dataclass(frozen=True)
class Figures:
    period: Period
    growth: Growth
    churn: Churn
    risk: Risk
    recovered: Mapping[Cause, Sum]
    takings: Takings
    doorway: Doorway
    sources: list[Source]
    """Those with the most members first. It is empty until someone has joined."""

    @property
    def all_recovered(self) -> Sum:
        return sum(self.recovered.values(), Sum())

    @property
    def eventful(self) -> bool:
        moved = self.growth.joined, self.churn.total, self.takings.paid.count
        waiting = self.risk.total.count, self.doorway.still_inside
        return any(moved + waiting) or any(series[0] != series[-1] for series in self.growth.mrr.values())
