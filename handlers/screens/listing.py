"""What lists have in common."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from aiogram.filters.callback_data import CallbackData

from billing.selling.offer_views import OfferView
from billing.views import Profile
from handlers.screens.screen import Row, Voice
from locales import Words

SHORT = 32
MOST_OFFERS = 90
"""A message takes 100 buttons. Offers on sale come first, and are fewer than this."""


def short(name: str, most: int = SHORT) -> str:
    return name if len(name) <= most else f"{name[: most - 1]}…"


def who(words: Words, named: Sequence[Profile], total: int) -> str:
    people, unnamed = [replace(person, name=short(person.name)) for person in named], total - len(named)
    return words("alerts.who.and_more" if unnamed else "alerts.who", people=people, count=unnamed)


def in_pairs(buttons: Row) -> list[Row]:
    return [buttons[first : first + 2] for first in range(0, len(buttons), 2)]


def pager(
    voice: Voice,
    page_at: Callable[[int], CallbackData],
    skip: int,
    size: int,
    total: int,
    labels: tuple[str, str] = ("button.back", "button.more"),
) -> Row:
    back = [voice.press(page_at(max(skip - size, 0)), labels[0])] if skip else []
    more = [voice.press(page_at(skip + size), labels[1])] if skip + size < total else []
    return back + more


def offer_rows(voice: Voice, offers: Sequence[OfferView], choose: Callable[[str], CallbackData]) -> list[Row]:
    return [[voice.option(choose(offer.code), offer.name)] for offer in offers[:MOST_OFFERS]]
