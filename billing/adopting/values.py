"""What adopting needs from Stripe and Telegram, and what it shows."""

from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Protocol

from billing.rules.money import Interval, Money
from billing.views import Profile


class Unfit(StrEnum):
    """Why a price cannot be adopted."""

    METERED = auto()
    TIERED = auto()
    FRACTIONAL = auto()
    INTERVAL = auto()
    CURRENCY = auto()
    TAKEN = auto()


class AdoptRefusal(StrEnum):
    NO_PRICES = auto()
    NO_PERMISSION = auto()
    NOTHING_PICKED = auto()
    COUNTING = auto()
    OUTDATED = auto()
    CONFIRMED = auto()


class ClaimRefusal(StrEnum):
    UNKNOWN = auto()
    TAKEN = auto()
    OFF_THE_LIST = auto()
    TOO_MANY_CODES = auto()
    NOT_A_CODE = auto()
    WRONG_CODE = auto()
    DEAD_CODE = auto()


class Health(StrEnum):
    """Of one person's two subscriptions we follow the one that comes first here."""

    ACTIVE = auto()
    TRIALING = auto()
    CANCELLING = auto()
    OVERDUE = auto()
    PAUSED = auto()


class Trait(StrEnum):
    DISCOUNTED = auto()
    QUANTITY = auto()
    INVOICED = auto()
    SEVERAL_ITEMS = auto()


class Lot(StrEnum):
    """What adopting would make of a subscription."""

    NAMED = auto()
    UNNAMED = auto()
    DUPLICATE = auto()
    KNOWN = auto()
    OURS = auto()
    UNSTARTED = auto()


class Doubt(StrEnum):
    USER_ID = auto()
    SAME_PAYER = auto()


class Tie(StrEnum):
    UNCLAIMED = auto()
    NAMED = auto()
    """Its metadata names someone, and it is about to be tied to them."""
    DUPLICATE = auto()
    TIED = auto()


class Stage(StrEnum):
    CHOOSING = auto()
    COUNTING = auto()
    PREVIEWED = auto()
    READING = auto()
    TYING = auto()
    DONE = auto()


@dataclass(frozen=True)
class OwnPrice:
    id: str
    name: str
    price: Money | None
    interval: Interval | None
    archived: bool
    unfit: Unfit | None


@dataclass(frozen=True)
class Sale:
    """A subscription, as the collector lists it."""

    id: str
    customer_id: str
    price_ids: tuple[str, ...]
    health: Health | None
    """None unless it has started and has not ended."""
    traits: frozenset[Trait]
    name: str
    email: str | None
    metadata: Mapping[str, str]
    customer_metadata: Mapping[str, str]


class OwnSales(Protocol):
    """What the creator sells by themselves. It can only be read."""

    def prices(self, installation_id: str) -> AsyncIterator[OwnPrice]:
        """The recurring ones that this installation did not make, the archived last."""

    async def at_price(self, price_id: str, after: str | None) -> tuple[list[Sale], str | None]:
        """A page of them, and where the next begins if there is one."""

    async def of_customer(self, customer_id: str) -> list[Sale]: ...


@dataclass(frozen=True)
class Tally:
    lots: dict[Lot, int] = field(default_factory=dict)
    healths: dict[Health, int] = field(default_factory=dict)
    traits: dict[Trait, int] = field(default_factory=dict)
    doubts: dict[Doubt, int] = field(default_factory=dict)


@dataclass(frozen=True)
class AdoptionView:
    id: int
    edition: int
    stage: Stage
    offer_name: str
    watching: bool
    prices: list[OwnPrice]
    picked: list[int]
    """Places in `prices`."""
    trusts_user_id: bool
    tally: Tally
    ties: Mapping[Tie, int]
    """Of the adoptees at the picked prices."""


@dataclass(frozen=True)
class AdopteeView:
    id: int
    offer_name: str
    subscription_id: str
    name: str
    email: str | None
    health: Health
    tie: Tie
    token: str
    person: Profile | None
