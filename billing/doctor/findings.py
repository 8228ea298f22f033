"""What the doctor can say. Each symptom has its words and, unless all is well, its fix in the catalogues."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto

from billing.platform.values import CreatorView


class Check(StrEnum):
    ACCOUNT = auto()
    BOT = auto()
    TOKEN = auto()
    UPDATES = auto()
    CHATS = auto()
    KEY = auto()
    PERMISSIONS = auto()
    WEBHOOK = auto()
    DELIVERY = auto()
    CONNECT = auto()
    CONNECT_WEBHOOK = auto()
    CONNECT_DELIVERY = auto()
    ADDRESS = auto()
    DATABASE = auto()
    CLOCK = auto()
    DISK = auto()
    BACKUP = auto()
    RETRIES = auto()
    WORK = auto()


class Severity(StrEnum):
    """The worst first."""

    PROBLEM = auto()
    WARNING = auto()
    UNKNOWN = auto()
    """The check could not be made."""
    NOTE = auto()
    """There is nothing to judge yet, or only something optional is missing."""
    OK = auto()

    @property
    def needs_attention(self) -> bool:
        return self not in (Severity.NOTE, Severity.OK)


class Symptom(StrEnum):
    severity: Severity

    def __new__(cls, value: str, severity: Severity) -> "Symptom":
        member = str.__new__(cls, value)
        member._value_, member.severity = value, severity
        return member

    TELEGRAM_SILENT = "telegram_silent", Severity.UNKNOWN
    STRIPE_SILENT = "stripe_silent", Severity.UNKNOWN
    NEEDS_TOKEN = "needs_token", Severity.UNKNOWN
    NEEDS_KEY = "needs_key", Severity.UNKNOWN
    NEEDS_RECORDS = "needs_records", Severity.UNKNOWN
    NEEDS_WEBHOOK = "needs_webhook", Severity.UNKNOWN
    NEEDS_ACCOUNT = "needs_account", Severity.UNKNOWN
    NEEDS_PLATFORM = "needs_platform", Severity.UNKNOWN
    TOO_SLOW = "too_slow", Severity.UNKNOWN

    TAKES_CARDS = "takes_cards", Severity.OK
    NO_ACCOUNT = "no_account", Severity.PROBLEM
    TAKES_NO_CARDS = "takes_no_cards", Severity.PROBLEM
    DISCONNECTED = "disconnected", Severity.PROBLEM
    SUSPENDED = "suspended", Severity.PROBLEM

    SHARED_BOT = "shared_bot", Severity.OK
    OWN_BOT_WORKS = "own_bot_works", Severity.OK
    OWN_BOT_REVOKED = "own_bot_revoked", Severity.PROBLEM
    OWN_BOT_DIVERTED = "own_bot_diverted", Severity.PROBLEM
    OWN_BOT_UNHEARD = "own_bot_unheard", Severity.PROBLEM

    TOKEN_WORKS = "token_works", Severity.OK
    TOKEN_REJECTED = "token_rejected", Severity.PROBLEM

    POLLING = "polling", Severity.OK
    UPDATES_ARRIVE = "updates_arrive", Severity.OK
    UPDATES_DIVERTED = "updates_diverted", Severity.PROBLEM
    UPDATES_NOT_SET = "updates_not_set", Severity.PROBLEM
    UPDATES_FAIL = "updates_fail", Severity.PROBLEM

    CHATS_GUARDED = "chats_guarded", Severity.OK
    NO_CHATS = "no_chats", Severity.NOTE
    CHATS_UNREAD = "chats_unread", Severity.UNKNOWN
    NOT_ADMIN = "not_admin", Severity.PROBLEM
    CANNOT_INVITE = "cannot_invite", Severity.PROBLEM
    CANNOT_BAN = "cannot_ban", Severity.PROBLEM
    CHAT_PUBLIC = "chat_public", Severity.PROBLEM
    DISCUSSION_UNGUARDED = "discussion_unguarded", Severity.PROBLEM
    DISCUSSION_SOLD_APART = "discussion_sold_apart", Severity.WARNING

    LIVE_KEY = "live_key", Severity.OK
    TEST_KEY = "test_key", Severity.NOTE
    KEY_REJECTED = "key_rejected", Severity.PROBLEM
    LIVE_KEY_TEST_DATA = "live_key_test_data", Severity.PROBLEM
    TEST_KEY_LIVE_DATA = "test_key_live_data", Severity.PROBLEM

    PERMITTED = "permitted", Severity.OK
    LACKS_PERMISSIONS = "lacks_permissions", Severity.PROBLEM
    LACKS_EXTRAS = "lacks_extras", Severity.NOTE

    WEBHOOK_RIGHT = "webhook_right", Severity.OK
    WEBHOOK_MISSING = "webhook_missing", Severity.PROBLEM
    WEBHOOK_ELSEWHERE = "webhook_elsewhere", Severity.PROBLEM
    WEBHOOK_DISABLED = "webhook_disabled", Severity.PROBLEM
    WEBHOOK_LACKS_EVENTS = "webhook_lacks_events", Severity.PROBLEM
    WEBHOOK_VERSION = "webhook_version", Severity.WARNING
    WEBHOOK_SECRET_WRONG = "webhook_secret_wrong", Severity.PROBLEM
    WEBHOOK_BY_HAND = "webhook_by_hand", Severity.NOTE

    DELIVERED = "delivered", Severity.OK
    NOTHING_SENT = "nothing_sent", Severity.NOTE
    UNDELIVERED = "undelivered", Severity.PROBLEM

    CONNECT_READY = "connect_ready", Severity.OK
    CONNECT_UNTRIED = "connect_untried", Severity.NOTE
    ACCOUNTS_BLOCKED = "accounts_blocked", Severity.PROBLEM
    LACKS_ON_CONNECTED = "lacks_on_connected", Severity.PROBLEM
    LACKS_EXTRAS_ON_CONNECTED = "lacks_extras_on_connected", Severity.NOTE

    ADDRESS_RIGHT = "address_right", Severity.OK
    ADDRESS_LOCAL = "address_local", Severity.WARNING
    ADDRESS_UNRESOLVED = "address_unresolved", Severity.PROBLEM
    ADDRESS_UNTRUSTED = "address_untrusted", Severity.PROBLEM
    ADDRESS_SILENT = "address_silent", Severity.PROBLEM
    ADDRESS_NOT_DOORKEEP = "address_not_doorkeep", Severity.PROBLEM
    ADDRESS_ANOTHERS = "address_anothers", Severity.PROBLEM
    UNHEALTHY = "unhealthy", Severity.PROBLEM

    DATABASE_IN_USE = "database_in_use", Severity.OK
    NO_DATABASE = "no_database", Severity.WARNING
    DATABASE_OLDER = "database_older", Severity.WARNING
    DATABASE_BROKEN = "database_broken", Severity.PROBLEM
    NOT_SERVING = "not_serving", Severity.PROBLEM

    CLOCK_RIGHT = "clock_right", Severity.OK
    CLOCK_WRONG = "clock_wrong", Severity.PROBLEM

    DISK_ROOMY = "disk_roomy", Severity.OK
    DISK_FULL = "disk_full", Severity.PROBLEM
    DISK_READ_ONLY = "disk_read_only", Severity.PROBLEM

    BACKED_UP = "backed_up", Severity.OK
    NOTHING_TO_BACK_UP = "nothing_to_back_up", Severity.NOTE
    NEVER_BACKED_UP = "never_backed_up", Severity.WARNING
    BACKUP_OLD = "backup_old", Severity.WARNING

    RETRIES_ON = "retries_on", Severity.OK
    RETRIES_OFF_UNUSED = "retries_off_unused", Severity.OK
    LEAVES_PAST_DUE = "leaves_past_due", Severity.OK
    RETRIES_UNSEEN = "retries_unseen", Severity.NOTE
    LAST_STEP_UNSEEN = "last_step_unseen", Severity.NOTE
    OFF_UNDER_WEAVE = "off_under_weave", Severity.WARNING
    OFF_UNDER_STRIPE = "off_under_stripe", Severity.WARNING
    OUTLASTS_COLLECTION = "outlasts_collection", Severity.WARNING
    CANCELS = "cancels", Severity.WARNING
    MARKS_UNPAID = "marks_unpaid", Severity.WARNING
    PAUSES = "pauses", Severity.WARNING
    PAUSES_AT_ONCE = "pauses_at_once", Severity.WARNING

    WORK_FLOWS = "work_flows", Severity.OK
    WORK_STUCK = "work_stuck", Severity.PROBLEM


@dataclass(frozen=True)
class Sign:
    symptom: Symptom
    about: Sequence[str] = ()
    """The names of the chats, offers, permissions or events that it concerns."""
    values: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Finding:
    check: Check
    sign: Sign

    @property
    def severity(self) -> Severity:
        return self.sign.symptom.severity


Examine = Callable[[CreatorView], Awaitable[list[Finding]]]
"""Makes every check that this creator may see, and gives the worst findings first."""


def sign(symptom: Symptom, about: Iterable[str] = (), **values: object) -> Sign:
    return Sign(symptom, tuple(about), values)


def gathered(cases: Iterable[tuple[Symptom, str]]) -> list[Sign]:
    """One sign for each symptom, however many chats or offers have it."""
    names: dict[Symptom, list[str]] = {}
    for symptom, name in cases:
        names.setdefault(symptom, []).append(name)
    return [sign(symptom, about, count=len(about)) for symptom, about in names.items()]
