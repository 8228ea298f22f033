"""About a person's own receipts and data."""

from enum import StrEnum, auto

from aiogram.filters.callback_data import CallbackData

from handlers.buttons.fields import Code, Count


class ShowReceipts(CallbackData, prefix="receipts"):
    code: Code | None = None
    """The offer's. None for all of them."""
    skip: Count | None = None
    """None opens the list."""


class DataStep(StrEnum):
    SHOW = auto()
    GET = auto()
    ERASE = auto()
    REALLY_ERASE = auto()


class AboutMyData(CallbackData, prefix="mydata"):
    step: DataStep
