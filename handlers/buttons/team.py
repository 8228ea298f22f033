"""Under /team."""

from enum import StrEnum, auto

from aiogram.filters.callback_data import CallbackData

from handlers.buttons.fields import Id


class TeamStep(StrEnum):
    SHOW = auto()
    INVITE = auto()
    WITHDRAW = auto()


class AboutTeam(CallbackData, prefix="team"):
    step: TeamStep


class RemoveAssistant(CallbackData, prefix="unteam"):
    telegram_id: Id
    sure: bool = False
