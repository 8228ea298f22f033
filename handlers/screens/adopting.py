"""/adopt: picking prices, the preview and the report."""

from collections.abc import Mapping, Sequence
from enum import Enum
from typing import TypeVar

from aiogram.types import InlineKeyboardButton

from billing.adopting.choosing import MOST_PRICES
from billing.adopting.values import AdoptionView, Doubt, Health, Lot, OwnPrice, Tie, Trait
from billing.selling.offer_views import OfferView
from handlers.buttons.adopting import AdoptInto, ConfirmAdoption, ListAdoptees, ListPrices, PickPrice, PreviewAdoption
from handlers.screens.listing import offer_rows, pager, short
from handlers.screens.screen import Row, Screen, Voice
from locales import Words

Kind = TypeVar("Kind", bound=Enum)
PAGE = 8
MOST_NAMED = 10
_TAKEN_IN = Lot.NAMED, Lot.UNNAMED, Lot.DUPLICATE
_LEFT_ALONE = Lot.KNOWN, Lot.OURS, Lot.UNSTARTED


def which_offer(voice: Voice, offers: Sequence[OfferView]) -> Screen:
    return Screen(voice.words("adopt.which_offer"), rows=offer_rows(voice, offers, lambda code: AdoptInto(code=code)))


def under_way(voice: Voice, adoption: AdoptionView) -> Screen:
    return Screen(voice.words("adopt.under_way", offer=adoption.offer_name, found=sum(adoption.ties.values())))


def prices(voice: Voice, adoption: AdoptionView, skip: int) -> Screen:
    words, page = voice.words, list(enumerate(adoption.prices))[skip : skip + PAGE]
    preview = voice.press(PreviewAdoption(id=adoption.id), "button.adopt.preview", total=len(adoption.picked))
    return Screen(
        words("adopt.pick", offer=adoption.offer_name),
        "\n".join(_listed(words, place, price) for place, price in page),
        words("adopt.first_prices", most=MOST_PRICES) if len(adoption.prices) == MOST_PRICES else "",
        rows=[
            *([_toggle(voice, adoption, place)] for place, price in page if not price.unfit),
            pager(voice, lambda at: ListPrices(id=adoption.id, skip=at), skip, PAGE, len(adoption.prices)),
            [preview] if adoption.picked else [],
        ],
    )


def preview(voice: Voice, adoption: AdoptionView) -> Screen:
    words, tally = voice.words, adoption.tally
    total, loose = sum(tally.healths.values()), tally.doubts.get(Doubt.USER_ID, 0)
    named = [_price(words, adoption.prices[place]) for place in adoption.picked[:MOST_NAMED]]
    others = len(adoption.picked) - len(named)
    confirm = ConfirmAdoption(id=adoption.id, edition=adoption.edition)
    trust = PreviewAdoption(id=adoption.id, trusts_user_id=True)
    return Screen(
        words("adopt.preview", count=total, offer=adoption.offer_name),
        "\n".join([*named, words("adopt.more_prices", count=others)] if others else named),
        _counts(words, "adopt.heading.health", tally.healths, list(Health)),
        _counts(words, "adopt.heading.traits", tally.traits, list(Trait)),
        _counts(words, "adopt.heading.ties", tally.lots, _TAKEN_IN),
        _counts(words, "adopt.heading.doubts", tally.doubts, list(Doubt)),
        _counts(words, "adopt.heading.left_alone", tally.lots, _LEFT_ALONE),
        words("adopt.promise"),
        words("adopt.watched" if adoption.watching else "adopt.live", offer=adoption.offer_name),
        rows=[
            [voice.press(confirm, "button.adopt.confirm")],
            [voice.press(trust, "button.adopt.trust")] if loose else [],
            [voice.press(ListPrices(id=adoption.id), "button.adopt.other_prices")],
        ],
    )


def report(voice: Voice, adoption: AdoptionView) -> Screen:
    words, ties = voice.words, adoption.ties
    unclaimed, duplicates = ties[Tie.UNCLAIMED], ties[Tie.DUPLICATE]
    return Screen(
        words("adopt.done", count=sum(ties.values()), offer=adoption.offer_name),
        "\n".join(
            filter(
                None,
                (
                    words("adopt.done.tied", total=ties[Tie.TIED]),
                    words("adopt.done.unclaimed", total=unclaimed) if unclaimed else "",
                    words("adopt.done.duplicates", total=duplicates) if duplicates else "",
                ),
            )
        ),
        words("adopt.watched" if adoption.watching else "adopt.live", offer=adoption.offer_name),
        rows=[to_list(voice, unclaimed, duplicates=False), to_list(voice, duplicates, duplicates=True)],
    )


def to_list(voice: Voice, total: int, *, duplicates: bool, skip: int | None = None) -> Row:
    key = "button.unclaimed.duplicates" if duplicates else "button.unclaimed.list"
    return [voice.press(ListAdoptees(duplicates=duplicates, skip=skip), key, total=total)] if total else []


def _listed(words: Words, place: int, price: OwnPrice) -> str:
    if price.unfit:
        return words("adopt.price.unfit", place=place + 1, name=short(price.name), why=price.unfit)
    key = "adopt.price.archived" if price.archived else "adopt.price.listed"
    return words(key, place=place + 1, price=_price(words, price), stripe_id=price.id)


def _price(words: Words, price: OwnPrice) -> str:
    return words("adopt.price", name=short(price.name), price=words(f"price.{price.interval}", price=price.price))


def _toggle(voice: Voice, adoption: AdoptionView, place: int) -> InlineKeyboardButton:
    picked = place in adoption.picked
    label = voice.words("button.adopt.pick", place=place + 1, price=_price(voice.words, adoption.prices[place]))
    return voice.option(PickPrice(id=adoption.id, place=place, wanted=not picked), label, chosen=picked)


def _counts(words: Words, heading: str, counts: Mapping[Kind, int], kinds: Sequence[Kind]) -> str:
    lines = [words("adopt.count", kind=kind, total=counts[kind]) for kind in kinds if counts.get(kind)]
    return "\n".join([words(heading), *lines]) if lines else ""
