"""On a platform: under /sell, /stripe, /bot, /leave and /platform."""

from enum import StrEnum, auto

from aiogram.filters.callback_data import CallbackData

from handlers.buttons.fields import Count, Id, Token
from handlers.buttons.members import Mark


class Join(CallbackData, prefix="sell"):
    token: Token | None = None


class AccountStep(StrEnum):
    SHOW = auto()
    OPEN = auto()
    START_AGAIN = auto()
    REALLY_START_AGAIN = auto()


class AboutAccount(CallbackData, prefix="account"):
    step: AccountStep


class ShowBot(CallbackData, prefix="bot"):
    pass


class UseBot(CallbackData, prefix="usebot"):
    bot_id: Id | None
    """None is the shared bot."""
    sure: bool = False


class Leave(CallbackData, prefix="leave"):
    mark: Mark


class ListCreators(CallbackData, prefix="creators"):
    skip: Count = 0


class Oversight(StrEnum):
    SHOW = auto()
    FOLLOW_USUAL_FEE = auto()
    SUSPEND = auto()
    REALLY_SUSPEND = auto()
    REINSTATE = auto()


class AboutCreator(CallbackData, prefix="creator"):
    step: Oversight
    id: Id


class SetFee(CallbackData, prefix="fee"):
    creator_id: Id | None = None
    """None sets the usual one."""


class InviteCreator(CallbackData, prefix="newcreator"):
    pass


class ListApplicants(CallbackData, prefix="applicants"):
    pass


class AnswerApplicant(CallbackData, prefix="applicant"):
    telegram_id: Id
    approve: bool
