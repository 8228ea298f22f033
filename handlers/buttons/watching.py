"""About the offers whose moved-in members are only watched."""

from aiogram.filters.callback_data import CallbackData

from handlers.buttons.fields import Count, Id


class ShowWatched(CallbackData, prefix="watched"):
    pass


class AskTurnOn(CallbackData, prefix="askon"):
    offer_id: Id


class KeepWatching(CallbackData, prefix="keepwatching"):
    pass


class TurnOn(CallbackData, prefix="on"):
    """With what the question said would happen."""

    offer_id: Id
    last_line: Id
    warn: Count
    charge: Count
    change: Count
    remove: Count
    unread: Count
