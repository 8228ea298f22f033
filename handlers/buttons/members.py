"""About a creator's members, gifts and outside payments."""

import secrets
from enum import StrEnum, auto
from typing import Annotated

from aiogram.filters.callback_data import CallbackData
from pydantic import Field

from billing.rules.state import Standing
from handlers.buttons.fields import Code, Count, Id, Token

SEARCH_BYTES = 42
"""What is left of a button for the text that was searched for."""
Key = Annotated[str, Field(pattern="^[0-9a-f]{16}$")]
Mark = Annotated[str, Field(pattern="^([0-9a-f]{8})?$")]
"""Of the effect that was shown above the button."""
Hours = Annotated[int, Field(ge=1, le=366 * 24)]


def new_key() -> str:
    """Made when a button is shown, so that it acts once however often it is pressed."""
    return secrets.token_hex(8)


class ListMembers(CallbackData, prefix="who"):
    standing: Standing | None = None
    skip: Count = 0
    text: str = ""


class ShowMember(CallbackData, prefix="card"):
    """Opens the card as a new message, so that the alert or the list stays."""

    id: Id
    """The membership's, here and below."""


class ShowTimeline(CallbackData, prefix="story"):
    id: Id
    skip: Count


class Topic(StrEnum):
    CARD = auto()
    TIME = auto()
    REFUND = auto()
    UNDO = auto()
    CANCEL = auto()
    BAR = auto()
    LIFT = auto()
    OUTSIDE = auto()


class AboutMember(CallbackData, prefix="about"):
    """Only ever asks."""

    topic: Topic
    id: Id


class AboutPayment(CallbackData, prefix="paid"):
    id: Id
    payment_id: Id


class Deed(StrEnum):
    LINK = auto()
    CANCEL_NOW = auto()
    CANCEL_LATER = auto()
    BAR = auto()
    LIFT = auto()


class Do(CallbackData, prefix="do"):
    deed: Deed
    id: Id
    key: Key
    mark: Mark = ""


class Extend(CallbackData, prefix="extend"):
    id: Id
    hours: Hours
    key: Key
    mark: Mark = ""


class TakeBack(CallbackData, prefix="back"):
    id: Id
    payment_id: Id
    key: Key
    mark: Mark = ""


class GiftOffer(CallbackData, prefix="giftof"):
    code: Code


class MakeGift(CallbackData, prefix="gift"):
    code: Code
    hours: Hours | None
    key: Key


class ListGifts(CallbackData, prefix="gifts"):
    skip: Count = 0


class AboutGift(CallbackData, prefix="agift"):
    id: Id
    revoke: bool = False


class ClaimGift(CallbackData, prefix="claim"):
    token: Token


class OutsideOffer(CallbackData, prefix="outof"):
    code: Code


class Step(StrEnum):
    PERSON = auto()
    NO_AMOUNT = auto()
    RECORD = auto()
    DISCARD = auto()


class InOutside(CallbackData, prefix="out"):
    step: Step
    key: Key
    telegram_id: Id = 0
    mark: Mark = ""
