"""Under a web purchase's claim link."""

from aiogram.filters.callback_data import CallbackData

from handlers.buttons.fields import Token


class ClaimPurchase(CallbackData, prefix="bought"):
    token: Token
