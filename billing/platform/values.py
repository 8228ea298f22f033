"""What a platform needs from Stripe and Telegram, and what it shows."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto
from typing import Protocol

from billing.platform.admission import Admission
from billing.ports import Refused
from billing.rules.fees import Fee


class AccountState(StrEnum):
    NONE = auto()
    ONBOARDING = auto()
    """It has yet to be able to take cards."""
    READY = auto()
    RESTRICTED = auto()
    DISCONNECTED = auto()


class ErrandKind(StrEnum):
    CHECK_ACCOUNT = auto()
    CHECK_BOT = auto()
    LEAVE = auto()


class Closed(StrEnum):
    """Why a creator's checkout is."""

    LEAVING = auto()
    SUSPENDED = auto()
    NO_CARDS = auto()
    NO_TOKEN = auto()


@dataclass(frozen=True)
class OwnBot:
    id: int
    username: str
    sealed_token: str
    """Only the Telegram side can open it."""


@dataclass(frozen=True)
class CreatorView:
    id: int
    name: str
    joined_at: datetime
    is_house: bool
    stripe_account: str | None
    account_state: AccountState
    bot: OwnBot | None
    token_revoked: bool
    own_fee: Fee | None
    suspended: bool
    leaving: bool

    @property
    def closed(self) -> Closed | None:
        reasons = {
            Closed.LEAVING: self.leaving,
            Closed.SUSPENDED: self.suspended,
            Closed.NO_CARDS: self.account_state is not AccountState.READY,
            Closed.NO_TOKEN: self.token_revoked,
        }
        return next((reason for reason, applies in reasons.items() if applies), None)


@dataclass(frozen=True)
class AccountInfo:
    name: str
    takes_cards: bool


class Accounts(Protocol):
    """The creators' accounts with the collector, as the platform sees them."""

    async def create(self, name: str, email: str, country: str, labels: dict[str, str]) -> str | Refused: ...
    async def onboarding_link(self, account_id: str, back_to: str) -> str:
        """It works once, and only for minutes."""

    async def read(self, account_id: str) -> AccountInfo | None:
        """None if it is no longer connected."""


class Bots(Protocol):
    async def identify(self, token: str) -> OwnBot | None:
        """None if Telegram rejects it."""

    async def start(self, bot: OwnBot) -> bool:
        """Have its updates come to us, if they do not yet. Says whether Telegram takes its token."""

    async def release(self, bot: OwnBot) -> None:
        """Take our webhook and our menus off it, if it still answers."""


@dataclass(frozen=True)
class Platform:
    """What is the same for every creator."""

    admission: Admission
    live: bool
    house_id: int
    shared_bot_id: int
    accounts: Accounts
    bots: Bots

    @property
    def is_on(self) -> bool:
        return self.admission is not Admission.OFF
