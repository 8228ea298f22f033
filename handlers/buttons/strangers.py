"""About someone who got in with no membership."""

from typing import Annotated

from aiogram.filters.callback_data import CallbackData
from pydantic import Field

from handlers.buttons.fields import Code, Id


class AskStranger(CallbackData, prefix="askstranger"):
    """With what has been chosen so far."""

    alert_id: Id
    code: Code | None = None
    days: Annotated[int, Field(ge=1, le=60)] | None = None


class RemoveStranger(CallbackData, prefix="evict"):
    alert_id: Id
    sure: bool = False


class LeaveStranger(CallbackData, prefix="undecided"):
    pass
