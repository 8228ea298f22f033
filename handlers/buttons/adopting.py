"""Under /adopt, /unclaimed and a claim link."""

from enum import StrEnum, auto

from aiogram.filters.callback_data import CallbackData

from handlers.buttons.fields import Code, Count, Id, Token


class AdoptInto(CallbackData, prefix="adoptto"):
    code: Code


class ListPrices(CallbackData, prefix="prices"):
    id: Id
    skip: Count = 0


class PickPrice(CallbackData, prefix="pickprice"):
    id: Id
    place: Count
    wanted: bool


class PreviewAdoption(CallbackData, prefix="foresee"):
    id: Id
    trusts_user_id: bool = False


class ConfirmAdoption(CallbackData, prefix="adopt"):
    id: Id
    edition: Count


class ListAdoptees(CallbackData, prefix="adoptees"):
    duplicates: bool = False
    skip: Count | None = None
    """None opens the list in a message of its own."""


class AboutAdoptee(CallbackData, prefix="adoptee"):
    id: Id
    replace: bool = False


class LinksStep(StrEnum):
    SEND = auto()
    REPLACE = auto()
    REALLY_REPLACE = auto()


class AboutClaimLinks(CallbackData, prefix="claimlinks"):
    step: LinksStep


class ClaimAdoptee(CallbackData, prefix="mine"):
    token: Token
