"""Under /stats, the digest and an export."""

from aiogram.filters.callback_data import CallbackData

from billing.figures.spreadsheet import Separator


class Export(CallbackData, prefix="export"):
    separator: Separator
