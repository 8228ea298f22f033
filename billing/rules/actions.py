"""What can be asked of whoever collects the money, and what we remember of having asked."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto

from billing.rules.fees import Fee


class Cause(StrEnum):
    """What brought a payment about."""

    OUR_RETRY = auto()
    NEW_CARD = auto()
    BACKUP = auto()
    AUTHENTICATION = auto()
    PAY_NOW = auto()
    COLLECTOR_RETRY = auto()
    BY_HAND = auto()
    FORGIVEN = auto()
    NEW_SUBSCRIPTION = auto()
    GIFT = auto()
    OUTSIDE = auto()


@dataclass(frozen=True)
class Charge:
    invoice_id: str
    card_id: str
    edition: str
    cause: Cause
    by_member: bool
    """They asked for it just now. Otherwise it is ours."""
    draft: bool = False


@dataclass(frozen=True)
class SetAutomatic:
    """Whether the collector goes on charging this one invoice by itself."""

    invoice_id: str
    automatic: bool


@dataclass(frozen=True)
class Void:
    invoice_id: str


@dataclass(frozen=True)
class Refund:
    invoice_id: str
    by_creator: bool = False
    """Otherwise the payment should never have been taken."""


@dataclass(frozen=True)
class ReturnFee:
    """The platform's share of a refund that was made without us."""

    invoice_id: str
    refunded_minor: int


@dataclass(frozen=True)
class Subscribe:
    """With a card, it first charges at `first_charge_at`. Without one it is a checkout, for the buyer to pay."""

    price_id: str
    card_id: str | None = None
    first_charge_at: datetime | None = None
    debit_currency: str | None = None
    """Given when it can be paid by bank debit too."""
    promo: str | None = None
    """The code that it was bought with."""
    coupon_id: str | None = None
    """That code's discount, if it is on the first payment alone."""
    trial_ends_at: datetime | None = None
    fee: Fee | None = None


@dataclass(frozen=True)
class Sell:
    """A checkout for a single payment, which buys a pass of this many days or, with none, a lifetime."""

    price_id: str
    currency: str
    starts_at: datetime
    days: int | None
    fee_minor: int = 0


@dataclass(frozen=True)
class ChangePlan:
    subscription_id: str
    price_id: str
    at: datetime


@dataclass(frozen=True)
class UseCard:
    card_id: str
    subscription_id: str | None


@dataclass(frozen=True)
class SetRenewal:
    subscription_id: str
    renews: bool


@dataclass(frozen=True)
class MoveRenewal:
    subscription_id: str
    to: datetime


@dataclass(frozen=True)
class Resume:
    subscription_id: str


@dataclass(frozen=True)
class Cancel:
    subscription_id: str
    unpaid: bool = False
    """For want of payment, so it will read as dropped."""


Action = (
    Charge
    | SetAutomatic
    | Void
    | Refund
    | ReturnFee
    | Subscribe
    | Sell
    | UseCard
    | SetRenewal
    | MoveRenewal
    | ChangePlan
    | Resume
    | Cancel
)


def gist(action: Action) -> tuple[object, ...]:
    """What is asked, without its times. One that is counted from now differs each time that it is decided."""
    return type(action), *(part for part in vars(action).values() if not isinstance(part, datetime))


class Outcome(StrEnum):
    UNKNOWN = auto()
    DONE = auto()
    DECLINED = auto()
    """The way of paying was turned down: a card by its bank, or a checkout's debits by the collector."""
    NEEDS_AUTHENTICATION = auto()
    REFUSED = auto()
    NOT_MADE = auto()


@dataclass(frozen=True)
class Attempt:
    action: Action
    at: datetime
    outcome: Outcome
