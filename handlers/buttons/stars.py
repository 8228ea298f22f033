"""Paying in Stars, and selling for them."""

from typing import Annotated

from aiogram.filters.callback_data import CallbackData
from pydantic import Field

from billing.views import Ways
from handlers.buttons.fields import Code

TermKey = Annotated[str, Field(pattern=r"^[a-z0-9]{1,8}$")]


class PayInStars(CallbackData, prefix="stars"):
    code: Code
    term: TermKey | None = None


class SetWays(CallbackData, prefix="ways"):
    ways: Ways
    code: Code
    sure: bool = False


class PriceInStars(CallbackData, prefix="starprice"):
    code: Code
    term: TermKey
