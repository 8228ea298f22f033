"""Loading the catalogues. A message's id is a key such as "notice.failed", and its text is Telegram's HTML."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from gettext import c2py
from importlib.resources import files

from babel import Locale
from babel.messages.pofile import read_po

from billing.spelling import folded

DEFAULT = "en"


@dataclass(frozen=True)
class Catalogue:
    """A message has one form, or as many as the file's Plural-Forms header gives."""

    forms: Mapping[str, tuple[str, ...]]
    form_for: Callable[[int], int]

    def text(self, key: str, count: object) -> str:
        match self.forms[key], count:
            case [only], _:
                return only
            case forms, int(number):
                return forms[self.form_for(abs(number))]
            case _:
                raise TypeError(f"{key} has plural forms, and needs a whole number as count=")


@cache
def languages() -> frozenset[str]:
    return frozenset(file.name.removesuffix(".po") for file in files("locales").iterdir() if file.name.endswith(".po"))


def nearest(tag: str) -> str:
    """The catalogue for a tag such as "pt-BR"."""
    language = re.split("[-_;]", tag.strip().lower())[0]
    return language if language in languages() else DEFAULT


def name_of(language: str) -> str:
    """What its speakers call it."""
    return (Locale(language).language_name or language).capitalize()


def named(typed: str) -> str | None:
    """The language with this code, or this name in any of our languages."""
    for language in languages():
        names = (Locale(language).get_language_name(speaker) or "" for speaker in languages())
        if folded(typed.strip()) in map(folded, (language, *names)):
            return language
    return None


@cache
def catalogue(language: str) -> Catalogue:
    with files("locales").joinpath(f"{language}.po").open("rb") as file:
        messages = read_po(file, abort_invalid=True)
    written = ((_each(entry.id)[0], _each(entry.string or "")) for entry in messages)
    forms = {key: texts for key, texts in written if key and all(texts)}
    return Catalogue(forms, c2py(messages.plural_expr))


def has(key: str) -> bool:
    return key in catalogue(DEFAULT).forms


def message(language: str, key: str, count: object = None) -> str:
    """English stands in for a message that has not been translated."""
    own = catalogue(language)
    return (own if key in own.forms else catalogue(DEFAULT)).text(key, count)


def _each(texts: str | tuple[str, ...] | list[str]) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)
