"""All that the checks may look at, and what they find."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum, auto

from sandbox.chaos.checker.alerts import Alerts, is_grouped
from sandbox.chaos.checker.arrivals import Arrivals
from sandbox.chaos.checker.books import Books
from sandbox.chaos.checker.holding import Holding, Kind
from sandbox.chaos.checker.market.deeds import MarketDeeds
from sandbox.chaos.checker.orders import Orders
from sandbox.chaos.checker.shop import Offer, Shop
from sandbox.chaos.checker.tenancy import Tenancy
from sandbox.clock import MovableClock
from sandbox.telegram import Chat, Message, User

MINUTE, HOUR, DAY = 60, 3600, 86400
FRESH = 10 * MINUTE
PATIENCE = 7 * HOUR
"""Of peace, for a wrong to be put right. The slowest thing that Doorkeep repeats comes round every six hours."""
BILLS_ON, OVERPAID = "Stripe goes on billing them", "has paid twice"
_HISTORIES = "Telegram id:", "Their access history"
"""A member's card and a dispute's evidence retell old messages, and promise nothing."""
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
    NOTHING_GIVEN_TWICE = auto()
    CHARGES_STOP = auto()
    THE_BARRED_STAY_OUT = auto()
    WATCHING_CHANGES_NOTHING = auto()
    SHOPS_ARE_KEPT_APART = auto()
    FEES_ARE_AS_SOLD = auto()
    A_CLOSED_SHOP_SELLS_NOTHING = auto()
    BEING_CUT_OFF_HOLDS = auto()
    BEING_CUT_OFF_IS_TOLD = auto()
    KEEPS_RUNNING = auto()


@dataclass(frozen=True)
class Violation:
    promise: Promise
    what: str


@dataclass
class Deeds:
    """What the simulated people did and meant in one shop, where the stand-ins do not show it."""

    troubled_at: int = 0
    """When a call last failed, or Doorkeep was last down."""
    frozen_at: int = 0
    """When a worker last stood still in the middle of a call."""
    chose_to_end: dict[tuple[int, str], int] = field(default_factory=dict)
    agreed_to_pay: dict[tuple[int, str], int] = field(default_factory=dict)
    paid_by_hand: dict[tuple[int, str], int] = field(default_factory=dict)
    """When someone last made a charge in Stripe itself, which the bot cannot prevent."""
    asked_at: dict[tuple[int, str], int] = field(default_factory=dict)
    """When a member or the creator last asked the bot for something that could need a change in Stripe."""
    orders: Orders = field(default_factory=Orders)
    arrivals: Arrivals = field(default_factory=Arrivals)
    tenancy: Tenancy = field(default_factory=Tenancy)
    market: MarketDeeds = field(default_factory=MarketDeeds)
    evicted: set[tuple[int, Chat]] = field(default_factory=set)
    """Strangers whom the creator has told the bot to remove."""
    let_stay: dict[tuple[int, Chat], int] = field(default_factory=dict)
    barred: dict[tuple[int, Chat], int] = field(default_factory=dict)
    """A moderator's bans that stand."""
    pardoned: set[tuple[int, Chat]] = field(default_factory=set)
    """Of those, the ones that the creator has asked the bot to lift."""
    banned_unseen: dict[tuple[int, Chat], int] = field(default_factory=dict)
    """Removals that the creator made for a bot that could not see the chat."""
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
        stated = None if is_grouped(message.text) else _DEADLINE.search(message.html)
        deadline = int(datetime.fromisoformat(stated[1]).timestamp()) if stated else None
        return cls(at, message.chat["id"], message.text, deadline)

    def has(self, *phrases: str) -> bool:
        return any(phrase in self.text for phrase in phrases)

    def is_a_warning_about(self, offer: str) -> bool:
        endings = f"membership of {offer} ends on", f"access to {offer} ends on", "because it was cancelled"
        return self.has("Last reminder", "I cannot tell", *endings)


@dataclass
class Evidence:
    clock: MovableClock
    books: Books
    deeds: Deeds
    shop: Shop
    buyers: dict[int, User]
    said: dict[tuple[int, str], list[Said]] = field(default_factory=dict)
    """To each buyer about each offer, or to the creator about them."""
    alerts: Alerts = field(default_factory=Alerts)
    heard_until: int = 0
    """Doorkeep has had the peace to act on everything that happened before this."""

    @property
    def now(self) -> int:
        return self.clock.unix()

    @property
    def just_frozen(self) -> bool:
        """A frozen worker's call is still in flight, whatever another worker has learnt meanwhile."""
        return self.now < self.deeds.frozen_at + MINUTE

    def offer(self, name: str) -> Offer:
        return next(offer for offer in self.shop.offers if offer.name == name)

    def holdings(self, buyer_id: int, chat: Chat) -> dict[str, Holding]:
        """Those that lead to this chat."""
        return {offer.name: self.books.of(buyer_id, offer.name) for offer in self.shop.offers if chat in offer.chats}

    def has_paid_for(self, buyer_id: int, chat: Chat) -> bool:
        return any(holding.covers(self.now) for holding in self.holdings(buyer_id, chat).values())

    def pays_outside(self, buyer_id: int, offer: str) -> bool:
        """By a record that has time to run, and that Doorkeep has had the peace to act on."""
        records = (each for each in self.books.of(buyer_id, offer).periods if each.kind is Kind.OUTSIDE)
        return any(each.settled_at < self.heard_until and self.now < each.end for each in records)

    def is_left_to_the_creator(self, buyer_id: int, offer: str) -> bool:
        """Only they can stop or refund a subscription that is followed, watched or out of the platform's reach."""
        arrival = self.deeds.arrivals.of(buyer_id, offer)
        moved_in = arrival is not None and (arrival.followed or self.may_be_watched(buyer_id, offer))
        return moved_in or any(map(self.shop.is_out_of_reach, self.books.of(buyer_id, offer).subscriptions))

    def is_billed_knowingly(self, buyer_id: int, offer: str) -> bool:
        told = (each.has(BILLS_ON) for each in self.said_about(buyer_id, offer, since=0))
        return self.is_left_to_the_creator(buyer_id, offer) and any(told)

    def is_asked_of_the_creator(self, buyer_id: int, offer: str, problem: str) -> bool:
        asking = problem, self.name(buyer_id), offer
        asked = (all(words in alert for words in asking) for alert in self.alerts.open)
        return self.is_left_to_the_creator(buyer_id, offer) and any(asked)

    def may_be_watched(self, buyer_id: int, offer: str) -> bool:
        return self.deeds.arrivals.live_since(buyer_id, offer) > self.heard_until

    def said_about(self, buyer_id: int, offer: str, *, since: int) -> list[Said]:
        return [said for said in self.said.get((buyer_id, offer), []) if said.at >= since]

    def subjects_of(self, said: Said) -> Iterator[tuple[int, str]]:
        for buyer in self.buyers.values():
            if said.to == buyer.id or (said.to == self.shop.creator.id and said.has(buyer.first_name)):
                yield from ((buyer.id, offer.name) for offer in self.shop.offers if said.has(offer.name))

    def add(self, said: Said) -> None:
        for subject in () if said.has(*_HISTORIES) else self.subjects_of(said):
            self.said.setdefault(subject, []).append(said)
        if said.to == self.shop.creator.id:
            self.alerts.note(said.text)

    def name(self, buyer_id: int) -> str:
        return self.buyers[buyer_id].first_name
