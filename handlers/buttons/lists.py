"""Under the preview of a list. The key tells one sent file from the next."""

from aiogram.filters.callback_data import CallbackData

from handlers.buttons.fields import Code
from handlers.buttons.members import Key


class ListOffer(CallbackData, prefix="list_offer"):
    key: Key
    code: Code


class ImportList(CallbackData, prefix="list_go"):
    key: Key
    code: Code | None = None


class DropList(CallbackData, prefix="list_no"):
    key: Key
