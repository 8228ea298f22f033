"""Under a member's own membership."""

from enum import StrEnum, auto

from aiogram.filters.callback_data import CallbackData

from billing.views import LeaveReason
from handlers.buttons.fields import Code, Id


class Ask(StrEnum):
    SHOW = auto()
    CANCEL = auto()
    REALLY_CANCEL = auto()
    KEEP = auto()
    INVITE = auto()
    MORE_TIME = auto()
    DROP_BACKUP = auto()
    OTHER_PLANS = auto()


class AboutMembership(CallbackData, prefix="member"):
    ask: Ask
    code: Code


class ChoosePlan(CallbackData, prefix="switch"):
    code: Code
    plan_id: Id
    sure: bool = False


class GiveReason(CallbackData, prefix="leaving"):
    reason: LeaveReason
    code: Code
