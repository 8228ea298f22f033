"""About a person's language."""

from aiogram.filters.callback_data import CallbackData


class ChooseLanguage(CallbackData, prefix="language"):
    language: str | None
    """None follows Telegram's."""
