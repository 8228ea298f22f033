"""How a creator stands with the platform. An order that got no answer may have been carried out."""

from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum
from typing import Generic, TypeVar

from sandbox.chaos.checker.orders import NEVER

T = TypeVar("T")


class Setting(Generic[T]):
    def __init__(self, value: T) -> None:
        self.possible = {value}

    def ask(self, value: T) -> None:
        self.possible = self.possible | {value}

    def confirm(self, value: T) -> None:
        self.possible = {value}


class CutOff(Enum):
    """By the headline of its alert."""

    RESTRICTED = "Stripe has stopped your account from taking cards."
    DISCONNECTED = "Your Stripe account is disconnected from this platform."
    TOKEN_REVOKED = "Telegram rejects your bot's token."


@dataclass(frozen=True)
class Visit:
    """A buyer set out to buy, on the terms of that moment."""

    at: int
    fees: frozenset[Decimal]
    closed: bool


@dataclass
class Tenancy:
    """Nothing in it ever changes for the operator's own shop."""

    usual_fee: Setting[Decimal] = field(default_factory=lambda: Setting(Decimal(0)))
    own_fee: Setting[Decimal | None] = field(default_factory=lambda: Setting(None))
    suspended: Setting[bool] = field(default_factory=lambda: Setting(False))
    cut_off: dict[CutOff, int] = field(default_factory=dict)
    """Since when."""
    leaving_since: int = NEVER
    gone: bool = False
    visits: dict[tuple[int, str], list[Visit]] = field(default_factory=dict)

    @property
    def out_of_sight(self) -> bool:
        """Doorkeep can no longer read their account, or no longer has their records."""
        return self.gone or CutOff.DISCONNECTED in self.cut_off

    def note_visit(self, buyer_id: int, offer: str, now: int) -> None:
        own = self.own_fee.possible
        fees = {fee for fee in own if fee is not None} | (self.usual_fee.possible if None in own else set())
        closed = self.suspended.possible == {True} or self.leaving_since < NEVER
        self.visits.setdefault((buyer_id, offer), []).append(Visit(now, frozenset(fees), closed))
