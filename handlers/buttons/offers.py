"""About chats and offers."""

from enum import StrEnum, auto
from typing import Annotated

from aiogram.filters.callback_data import CallbackData
from pydantic import Field

from billing.rules.state import Debits
from billing.selling.offers import LONGEST_TRIAL_DAYS, Detail
from handlers.buttons.fields import Code, Count, Id


class ShowOffer(CallbackData, prefix="buy"):
    code: Code


class ShowTerms(CallbackData, prefix="terms"):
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
    PLANS = auto()
    ADD_PLAN = auto()
    TRIAL = auto()
    TYPE_TRIAL = auto()
    DETAILS = auto()
    PROMOS = auto()
    ADD_PROMO = auto()
    WAYS = auto()
    WEB_PAGE = auto()


class AboutOffer(CallbackData, prefix="offer"):
    edit: Edit
    code: Code


class ListOffers(CallbackData, prefix="offers"):
    skip: Count = 0
    then: Edit = Edit.SHOW


class SetDebits(CallbackData, prefix="debits"):
    debits: Debits
    code: Code


class SetTrial(CallbackData, prefix="trial"):
    days: Annotated[int, Field(ge=0, le=LONGEST_TRIAL_DAYS)]
    code: Code


class Reprice(CallbackData, prefix="reprice"):
    code: Code
    plan_id: Id


class Withdraw(CallbackData, prefix="withdraw"):
    code: Code
    plan_id: Id


class DetailStep(StrEnum):
    SHOW = auto()
    CHANGE = auto()
    CLEAR = auto()


class AboutDetail(CallbackData, prefix="detail"):
    step: DetailStep
    detail: Detail
    code: Code


class TagLink(CallbackData, prefix="tag"):
    code: Code
    promo_key: Code | None = None


class ListPromos(CallbackData, prefix="promos"):
    code: Code
    skip: Count = 0


class ShowPromo(CallbackData, prefix="promo"):
    key: Code


class EndPromo(CallbackData, prefix="endpromo"):
    key: Code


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


class InPromoDialog(InDialog, prefix="newpromo"):
    pass


class InDetailDialog(InDialog, prefix="newdetail"):
    pass
