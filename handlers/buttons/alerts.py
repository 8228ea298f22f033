"""About alerts and holds."""

from enum import StrEnum, auto
from typing import Annotated

from aiogram.filters.callback_data import CallbackData
from pydantic import Field

from handlers.buttons.fields import Count, Id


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


class OneByOne(CallbackData, prefix="alike"):
    group_id: Id
    after_id: Id = 0


class GroupRemedy(StrEnum):
    TRY_AGAIN = auto()
    DISMISS = auto()
    LET_STAY = auto()


class AboutGroup(CallbackData, prefix="all"):
    remedy: GroupRemedy
    id: Id
    up_to: Id
    """The newest alert that the message counted."""


class GiveAllTime(CallbackData, prefix="alltime"):
    group_id: Id
    up_to: Id
    days: Annotated[int, Field(ge=1, le=60)]
    turn: Count


class SendEvidence(CallbackData, prefix="evidence"):
    alert_id: Id


class ShowHolds(CallbackData, prefix="holds"):
    pass


class PlaceHold(CallbackData, prefix="hold"):
    pass


class LiftHolds(CallbackData, prefix="lift"):
    up_to: Id
    last_line: Id
