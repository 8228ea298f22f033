"""Loading the catalogues. A message's id is a key such as "notice.failed", and its text is Telegram's HTML."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from babel.messages.pofile import read_po

DEFAULT = "en"


@cache
def languages() -> frozenset[str]:
    return frozenset(file.name.removesuffix(".po") for file in files("locales").iterdir() if file.name.endswith(".po"))


def nearest(tag: str) -> str:
    """The catalogue for a tag such as "pt-BR"."""
    language = tag.lower().partition("-")[0]
    return language if language in languages() else DEFAULT


@cache
def catalogue(language: str) -> Mapping[str, str]:
    with files("locales").joinpath(f"{language}.po").open("rb") as file:
        return {str(message.id): str(message.string) for message in read_po(file, abort_invalid=True) if message.id}
