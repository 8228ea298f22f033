"""All that the checks may look at, and what they find."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum, auto

from sandbox.chaos.checker.books import Books, Holding
from sandbox.clock import MovableClock
from sandbox.telegram import Chat, Message, User

MINUTE, HOUR, DAY = 60, 3600, 86400
PATIENCE = 7 * HOUR
"""Of peace, for a wrong to be put right. The slowest thing that Doorkeep repeats comes round every six hours."""
_DEADLINE = re.compile(r'(?:access until|lose access on|deadline:|ends on|renewal:) <time datetime="(.+?)"')


class Promise(StrEnum):
    NOBODY_CHARGED_TWICE = auto()
    NO_PAYER_REMOVED = auto()
    NOBODY_REMOVED_UNWARNED = auto()
    CREATOR_SEES_THE_TRUTH = auto()
    WHOEVER_PAYS_GETS_IN = auto()
    RECOVERED_ONCE = auto()
    NOTHING_ACKNOWLEDGED_LOST = auto()
    ONLY_OURS_TOUCHED = auto()
    KEEPS_RUNNING = auto()


@dataclass(frozen=True)
class Violation:
    promise: Promise
    what: str


@dataclass(frozen=True)
class Offer:
    name: str
    chats: tuple[Chat, ...]
    link: str


@dataclass
class Deeds:
    """What the simulated people did and meant, where the stand-ins do not show it."""

    troubled_at: int = 0
    """When a call last failed, or Doorkeep was last down."""
    frozen_at: int = 0
    """When a worker last stood still in the middle of a call."""
    chose_to_end: dict[tuple[int, str], int] = field(default_factory=dict)
    agreed_to_pay: dict[tuple[int, str], int] = field(default_factory=dict)
    let_stay: dict[tuple[int, Chat], int] = field(default_factory=dict)
    barred: dict[tuple[int, Chat], int] = field(default_factory=dict)
    """A moderator's bans that stand."""
    pardoned: set[tuple[int, Chat]] = field(default_factory=set)
    """Of those, the ones that the creator has asked the bot to lift."""
    closed: dict[Chat, int] = field(default_factory=dict)
    """Where the creator has taken away the bot's right to invite."""
    held_since: int | None = None
    """When the bot confirmed a hold that the creator has not yet tried to lift."""
    not_knocking: set[int] = field(default_factory=set)
    """Buyers who would not follow an invitation just now."""


@dataclass(frozen=True)
class Said:
    """A message as it stood at one moment, since the bot may rewrite it."""

    at: int
    to: int
    text: str
    deadline: int | None

    @classmethod
    def of(cls, message: Message, at: int) -> "Said":
        stated = _DEADLINE.search(message.html)
        deadline = int(datetime.fromisoformat(stated[1]).timestamp()) if stated else None
        return cls(at, message.chat["id"], message.text, deadline)

    def has(self, *phrases: str) -> bool:
        return any(phrase in self.text for phrase in phrases)


@dataclass
class Evidence:
    clock: MovableClock
    books: Books
    deeds: Deeds
    creator: User
    buyers: dict[int, User]
    offers: list[Offer]
    said: dict[tuple[int, str], list[Said]] = field(default_factory=dict)
    """To each buyer about each offer, or to the creator about them."""
    open_alerts: set[str] = field(default_factory=set)

    @property
    def now(self) -> int:
        return self.clock.unix()

    @property
    def chats(self) -> list[Chat]:
        return list(dict.fromkeys(chat for offer in self.offers for chat in offer.chats))

    def holdings(self, buyer_id: int, chat: Chat) -> dict[str, Holding]:
        """Those that lead to this chat."""
        return {offer.name: self.books.of(buyer_id, offer.name) for offer in self.offers if chat in offer.chats}

    def has_paid_for(self, buyer_id: int, chat: Chat) -> bool:
        return any(holding.covers(self.now) for holding in self.holdings(buyer_id, chat).values())

    def said_about(self, buyer_id: int, offer: str, *, since: int) -> list[Said]:
        return [said for said in self.said.get((buyer_id, offer), []) if said.at >= since]

    def subjects_of(self, said: Said) -> Iterator[tuple[int, str]]:
        for buyer in self.buyers.values():
            if said.to == buyer.id or (said.to == self.creator.id and said.has(buyer.first_name)):
                yield from ((buyer.id, offer.name) for offer in self.offers if said.has(offer.name))

    def add(self, said: Said) -> None:
        for subject in self.subjects_of(said):
            self.said.setdefault(subject, []).append(said)
        if said.text.startswith("⚠️"):
            self.open_alerts.add(_topic(said.text.removeprefix("⚠️ ").splitlines()[0]))
        elif said.text.startswith("✅"):
            self.open_alerts.discard(_topic(said.text.splitlines()[-1]))

    def name(self, buyer_id: int) -> str:
        return self.buyers[buyer_id].first_name


def _topic(headline: str) -> str:
    """An alert's cause can change while it is open. Each hold has an alert of its own."""
    return headline if "on hold" in headline else headline.partition(":")[0]
