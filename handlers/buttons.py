"""What a button sends when it is pressed. Sent buttons live for ever, so these may gain kinds but never change.

A client can send any of them, so none is trusted: each names a thing, and billing checks whose it is.
"""

from enum import StrEnum, auto
from typing import Annotated

from aiogram.filters.callback_data import CallbackData
from pydantic import Field

from billing.offers import CODE
from billing.rules.state import Debits

Code = Annotated[str, Field(pattern=f"^{CODE}$")]
Id = Annotated[int, Field(gt=-(2**63), lt=2**63)]
Count = Annotated[int, Field(ge=0, le=1_000_000)]


class ShowOffer(CallbackData, prefix="buy"):
    code: Code


class Ask(StrEnum):
    SHOW = auto()
    CANCEL = auto()
    REALLY_CANCEL = auto()
    KEEP = auto()
    INVITE = auto()
    MORE_TIME = auto()
    DROP_BACKUP = auto()


class AboutMembership(CallbackData, prefix="member"):
    ask: Ask
    code: Code


class ConnectAgain(CallbackData, prefix="connect"):
    telegram_id: Id
    is_channel: bool


class Edit(StrEnum):
    SHOW = auto()
    NAME = auto()
    PRICE = auto()
    CHATS = auto()
    POLICY = auto()
    DEBITS = auto()
    CLOSE = auto()
    REOPEN = auto()


class AboutOffer(CallbackData, prefix="offer"):
    edit: Edit
    code: Code


class ListOffers(CallbackData, prefix="offers"):
    skip: Count = 0
    then: Edit = Edit.SHOW


class SetDebits(CallbackData, prefix="debits"):
    debits: Debits
    code: Code


class Setting(StrEnum):
    KIND = auto()
    PRESET = auto()
    TERM = auto()
    GRACE = auto()
    RETRIES = auto()
    COLLECTION_WINDOW = auto()
    PRICE_HOLD = auto()
    SAVE = auto()
    DISCARD = auto()


class AboutPolicy(CallbackData, prefix="policy"):
    setting: Setting
    code: Code
    value: str


class Choice(StrEnum):
    CHAT = auto()
    CHATS_DONE = auto()
    TYPE = auto()
    """As if its value had been typed."""
    SAVE = auto()
    DISCARD = auto()


class InDialog(CallbackData, prefix="dialog"):
    choice: Choice
    code: Code
    value: str = "-"


class ListAlerts(CallbackData, prefix="alerts"):
    skip: Count = 0


class Remedy(StrEnum):
    TRY_AGAIN = auto()
    LET_STAY = auto()
    LIFT_BAN = auto()
    FORGET_CHAT = auto()
    REFUSE_TIME = auto()
    DISMISS = auto()


class AboutAlert(CallbackData, prefix="alert"):
    remedy: Remedy
    id: Id


class GiveTime(CallbackData, prefix="time"):
    alert_id: Id
    days: Annotated[int, Field(ge=1, le=60)]
    beyond_unix: Annotated[int, Field(ge=0, lt=2**33)] | None


class ShowHolds(CallbackData, prefix="holds"):
    pass


class PlaceHold(CallbackData, prefix="hold"):
    pass


class LiftHolds(CallbackData, prefix="lift"):
    up_to: Id
