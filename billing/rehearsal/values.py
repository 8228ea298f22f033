"""What a rehearsal goes through, what it reports, and what it needs from Stripe and Telegram."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum, auto
from typing import Protocol

from billing.ports import Reason
from billing.views import ChatView, Profile

SOURCE = "/rehearse"
"""The membership's source, which no link's tag can be. It keeps the rehearsal's figures apart until they are erased."""
LONGEST_WAIT = timedelta(hours=1)


class RehearsalStep(StrEnum):
    LINK = auto()
    PURCHASE = auto()
    ENTRY = auto()
    FAILURE = auto()
    WARNING = auto()
    REMOVAL = auto()
    PAYMENT = auto()
    RETURN = auto()

    @property
    def number(self) -> int:
        return list(RehearsalStep).index(self) + 1

    @property
    def following(self) -> "RehearsalStep | None":
        return next(iter(list(RehearsalStep)[self.number :]), None)


class Snag(StrEnum):
    """What keeps a step from passing."""

    LINK_UNUSED = auto()
    NOT_PAID = auto()
    NOT_JOINED = auto()
    NO_WEBHOOK = auto()
    WEBHOOK_REFUSED = auto()
    NO_FAILURE = auto()
    UNREACHABLE = auto()
    REFUSED = auto()
    ON_HOLD = auto()
    STALLED = auto()
    STRIPE_ERROR = auto()
    CLOCK_SLOW = auto()
    CLOCK_FAILED = auto()
    NOT_RENEWING = auto()
    PAID_EARLY = auto()
    OTHER_OFFER = auto()
    BARRED = auto()


class Sequel(StrEnum):
    """What the rehearsal does about a snag that it has reported."""

    WAITS = auto()
    GOES_ON = auto()
    ENDS = auto()


class Finale(StrEnum):
    PASSED = auto()
    FLAWED = auto()
    """Every step happened, but not every webhook arrived."""
    FAILED = auto()
    STOPPED = auto()


class RehearsalRefusal(StrEnum):
    LIVE_KEYS = auto()
    NO_SUBSCRIPTION = auto()
    STARS_ONLY = auto()
    DEAD_LINK = auto()
    ON_THE_TEAM = auto()
    IS_ADMIN = auto()
    IS_INSIDE = auto()
    IS_BANNED = auto()
    IS_MEMBER = auto()
    REAL_STARS = auto()


@dataclass(frozen=True)
class Problem:
    snag: Snag
    detail: str = ""
    """As Stripe names or words it."""
    chat: ChatView | None = None
    reason: Reason | None = None


@dataclass(frozen=True)
class RehearsalView:
    id: int
    token: str
    offer_name: str
    step: RehearsalStep
    guest: Profile | None
    ending: bool


@dataclass(frozen=True)
class Passed:
    rehearsal: RehearsalView
    must_subscribe_again: bool = False


@dataclass(frozen=True)
class Failed:
    rehearsal: RehearsalView
    problem: Problem
    sequel: Sequel


@dataclass(frozen=True)
class Ended:
    rehearsal: RehearsalView
    finale: Finale
    chats_left: tuple[str, ...]
    """The titles of those in which Telegram would not undo the guest's seat."""
    clock_left: str | None


Report = Passed | Failed | Ended


@dataclass(frozen=True)
class ClockReading:
    frozen_at: datetime
    advancing: bool
    broken: bool


class StageClocks(Protocol):
    """The collector's test clocks."""

    async def create(self, name: str, frozen_at: datetime) -> str: ...
    async def read(self, clock_id: str) -> ClockReading: ...
    async def advance(self, clock_id: str, to: datetime) -> None: ...
    async def delete(self, clock_id: str) -> None: ...
    async def add_customer(self, clock_id: str, buyer: Profile, labels: dict[str, str]) -> str: ...
    async def spoil_card(self, customer_id: str) -> None:
        """Replace the customer's card with one that is always declined."""

    async def is_undelivered(self, clock_id: str, event_type: str) -> bool:
        """Whether the collector is still trying to deliver such an event."""
