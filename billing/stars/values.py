"""What Telegram says about Stars, and what we can ask of it."""

import re
import secrets
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum, auto
from typing import Protocol, Self

from billing.ports import Refused

PERIOD = timedelta(days=30)
"""The only one that a subscription can have."""
RENEWAL_SLACK = timedelta(days=3)
"""Telegram does not say how long before a period's end it may renew."""
_PAYLOAD = re.compile(r"(\w+):([0-9a-f]+):([0-9]{1,18}):(\w+):(\w+)", re.ASCII)


class StarRefusal(StrEnum):
    NOT_TAKEN = auto()
    FORWARDED = auto()
    USED = auto()
    PRICE_CHANGED = auto()
    SUBSCRIBED = auto()
    ON_ITS_WAY = auto()
    NO_CARD_TO_CHANGE = auto()


class Turn(StrEnum):
    """What has become of a subscription."""

    CANCELLED = auto()
    RESUMED = auto()
    FAILED = auto()


@dataclass(frozen=True)
class Bill:
    """An invoice's payload. It says all that a payment is for, so one is understood even after a restore."""

    installation_id: str
    offer_code: str
    telegram_id: int
    term_key: str
    serial: str = field(default_factory=lambda: secrets.token_hex(6))

    @classmethod
    def read(cls, payload: str, installation_id: str) -> Self | None:
        """None for whatever else the bot has sold."""
        found = _PAYLOAD.fullmatch(payload)
        if found is None or found[1] != installation_id:
            return None
        return cls(found[1], found[2], int(found[3]), found[4], found[5])

    @property
    def payload(self) -> str:
        return f"{self.installation_id}:{self.offer_code}:{self.telegram_id}:{self.term_key}:{self.serial}"


@dataclass(frozen=True)
class Paid:
    charge_id: str
    payload: str
    stars: int
    at: datetime
    is_first: bool | None = None
    """The list of transactions says neither this nor the expiry."""
    expires_at: datetime | None = None


@dataclass(frozen=True)
class Returned:
    charge_id: str
    at: datetime


class Till(Protocol):
    """A bot's Stars."""

    async def page(self, offset: int) -> tuple[list[Paid | Returned | None], bool]:
        """Transactions, oldest first, and whether there may be more. None stands for one that is not with a buyer."""

    async def refund(self, user_id: int, charge_id: str) -> Refused | None: ...
    async def stop(self, user_id: int, first_charge_id: str, *, resumable: bool) -> Refused | None: ...
