"""What the storefront's records, pages and emails share."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto


class Act(StrEnum):
    """What a visitor can try, and so what is limited."""

    START = auto()
    PAY = auto()
    ASK_FOR_LINK = auto()


class ShopRefusal(StrEnum):
    NO_MAIL = auto()
    BAD_ADDRESS = auto()
    BUSY_NETWORK = auto()
    BUSY_MAILBOX = auto()
    BUSY_OFFER = auto()
    STARS_ONLY = auto()


@dataclass(frozen=True)
class Enclosures:
    """The links that go with an email."""

    claim: str | None = None
    repair: str | None = None
    account: str | None = None
    other_accounts: Mapping[str, str] = field(default_factory=dict)
    """By the offer's name."""
