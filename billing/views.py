"""What billing shows to the chat and the pages: frozen copies, so that neither can write to a table."""

from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum, auto

from billing.ports import Refused
from billing.rules.ledger import Card
from billing.rules.money import Interval, Money
from billing.rules.notices import NoticeKind
from billing.rules.policy import Policies
from billing.rules.seats import Presence
from billing.rules.state import Debits, State


@dataclass(frozen=True)
class Profile:
    """A person, as Telegram describes them."""

    telegram_id: int
    name: str
    username: str | None
    language: str


@dataclass(frozen=True)
class ChatView:
    id: int
    title: str
    is_channel: bool
    can_invite: bool
    can_ban: bool


@dataclass(frozen=True)
class PlanView:
    id: int
    price: Money
    interval: Interval
    grace: timedelta


@dataclass(frozen=True)
class OfferView:
    code: str
    name: str
    is_open: bool
    plan: PlanView
    chats: tuple[ChatView, ...]
    policies: Policies
    debits: Debits


@dataclass(frozen=True)
class SeatView:
    chat: ChatView
    presence: Presence
    invite_link: str | None
    barred: bool
    stuck: bool


@dataclass(frozen=True)
class MembershipView:
    member: Profile
    offer_code: str
    offer_name: str
    offer_is_open: bool
    plan: PlanView
    state: State
    seats: tuple[SeatView, ...]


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
    REMOVAL_HELD = auto()
    TIME_ASKED = auto()
    NOT_ISSUED = auto()
    VOIDED = auto()
    DEBITS_REFUSED = auto()
    ON_HOLD = auto()
    STRAYS = auto()
    WORK_STUCK = auto()


class HoldReason(StrEnum):
    BRAKE = auto()
    KEY_REJECTED = auto()
    RESTORED = auto()
    BY_HAND = auto()


class Resolution(StrEnum):
    FIXED = auto()
    REACHED = auto()
    PAID = auto()
    ENDED = auto()
    REMOVED = auto()
    ADMITTED = auto()
    LET_STAY = auto()
    TIME_GIVEN = auto()
    TIME_REFUSED = auto()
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
