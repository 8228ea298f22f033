"""What billing shows to the chat and the pages: frozen copies, so that neither can write to a table."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum, auto

from billing.ports import Refused
from billing.rules.ledger import Basis, Card, DisputeState
from billing.rules.money import Interval, Money, Term
from billing.rules.notices import NoticeKind
from billing.rules.seats import Presence
from billing.rules.state import State


@dataclass(frozen=True)
class Profile:
    """A person, as Telegram describes them."""

    telegram_id: int
    name: str
    username: str | None
    language: str

    @property
    def on_telegram(self) -> bool:
        """A placeholder for a web buyer is not."""
        return self.telegram_id > 0


@dataclass(frozen=True)
class ChatView:
    id: int
    title: str
    is_channel: bool
    can_invite: bool
    can_ban: bool


class Ways(StrEnum):
    """How an offer is paid for inside Telegram. On the web it is always by card."""

    CARDS = auto()
    BOTH = auto()
    STARS = auto()

    @property
    def takes_cards(self) -> bool:
        return self is not Ways.STARS

    @property
    def takes_stars(self) -> bool:
        return self is not Ways.CARDS


@dataclass(frozen=True)
class PlanView:
    id: int
    price: Money
    interval: Interval | None
    """None for a single payment."""
    days: int | None
    """The length of a pass. A single payment with none is for life."""
    grace: timedelta
    stars: Money | None = None
    """Its price in Stars, whether or not the offer takes them just now."""

    @property
    def term(self) -> Term:
        return Term(self.interval, self.days)

    def at(self, price: Money) -> "PlanView":
        return replace(self, price=price)


@dataclass(frozen=True)
class Presentation:
    """The creator's own words, as plain text. Each may be empty."""

    description: str = ""
    picture: str = ""
    welcome: str = ""
    terms: str = ""
    support: str = ""
    instructions: str = ""


@dataclass(frozen=True)
class SeatView:
    chat: ChatView
    presence: Presence
    invite_link: str | None
    barred: bool
    stuck: bool


@dataclass(frozen=True)
class MembershipView:
    id: int
    member: Profile
    offer_code: str
    offer_name: str
    offer_is_open: bool
    ways: Ways
    presentation: Presentation
    plan: PlanView
    can_change_plan: bool
    state: State
    seats: tuple[SeatView, ...]
    watching: bool
    cancellation_is_stranded: bool = False
    """The creator has disconnected Stripe, so only they can carry it out."""


class LeaveReason(StrEnum):
    TOO_EXPENSIVE = auto()
    NOT_USING = auto()
    NOT_AS_EXPECTED = auto()
    TAKING_A_BREAK = auto()
    OTHER = auto()


@dataclass(frozen=True)
class PaymentView:
    id: int
    basis: Basis
    amount: Money
    returned: Money
    """Refunded, lost in a dispute or reversed."""
    paid_at: datetime
    period_start: datetime
    period_end: datetime
    dispute: DisputeState | None
    can_be_taken_back: bool
    receipt_url: str | None


@dataclass(frozen=True)
class NoticeView:
    kind: NoticeKind
    membership: MembershipView
    card: Card | None = None
    """The one that it is about, where that is not the present one."""
    others_on_card: tuple[MembershipView, ...] = ()


class AlertKind(StrEnum):
    RIGHTS_LOST = auto()
    CHAT_PUBLIC = auto()
    UNREACHABLE = auto()
    REMOVAL_FAILED = auto()
    ADMISSION_FAILED = auto()
    MODERATOR_BAN = auto()
    STILL_OUTSIDE = auto()
    UNCLAIMED = auto()
    REMOVAL_HELD = auto()
    TIME_ASKED = auto()
    NOT_ISSUED = auto()
    VOIDED = auto()
    BILLS_ON = auto()
    OVERPAID = auto()
    DISPUTE = auto()
    INQUIRY = auto()
    REFUND_FAILED = auto()
    DEBITS_REFUSED = auto()
    SALE_REFUSED = auto()
    ON_HOLD = auto()
    STRAYS = auto()
    WORK_STUCK = auto()
    STRANGER = auto()
    ACCOUNT_RESTRICTED = auto()
    ACCOUNT_DISCONNECTED = auto()
    TOKEN_REVOKED = auto()


class HoldReason(StrEnum):
    BRAKE = auto()
    KEY_REJECTED = auto()
    RESTORED = auto()
    BY_HAND = auto()
    ACCOUNT_RESTRICTED = auto()
    ACCOUNT_DISCONNECTED = auto()
    TOKEN_REVOKED = auto()


class Resolution(StrEnum):
    FIXED = auto()
    REACHED = auto()
    PAID = auto()
    CANCELLED = auto()
    ENDED = auto()
    REMOVED = auto()
    ADMITTED = auto()
    CLAIMED = auto()
    LET_STAY = auto()
    LEFT = auto()
    EXEMPT = auto()
    NOW_A_MEMBER = auto()
    ASKED_TO_SUBSCRIBE = auto()
    TO_BE_REMOVED = auto()
    TIME_GIVEN = auto()
    TIME_REFUSED = auto()
    WON = auto()
    LOST = auto()
    ESCALATED = auto()
    LIFTED = auto()
    DISMISSED = auto()


@dataclass(frozen=True)
class AlertView:
    id: int
    kind: AlertKind
    cause: Refused | None
    resolution: Resolution | None
    chat: ChatView | None
    person: Profile | None
    membership: MembershipView | None
    repair_link: str | None
    emailed: bool
    hold: HoldReason | None
    held_offer: str | None
