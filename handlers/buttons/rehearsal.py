"""Under /rehearse."""

from aiogram.filters.callback_data import CallbackData

from handlers.buttons.fields import Code, Count, Id


class ListRehearsals(CallbackData, prefix="rehearsals"):
    skip: Count = 0


class Rehearse(CallbackData, prefix="rehearse"):
    code: Code


class StopRehearsal(CallbackData, prefix="unrehearse"):
    id: Id
