"""A country, as someone types it."""

from functools import cache

from babel import Locale

from billing.spelling import folded
from locales.catalogues import languages

_ALSO = {"uk": "GB", "greatbritain": "GB", "england": "GB", "usa": "US", "uae": "AE", "czechrepublic": "CZ"}
_NOT_COUNTRIES = "EU", "EZ", "QO", "UN", "XA", "XB", "ZZ"


def country_named(typed: str) -> str | None:
    """Its two-letter code, from that, its flag or its name in any of our languages."""
    return _codes().get(_bare(typed))


def name_of_country(code: str, language: str) -> str:
    return str(Locale(language).territories[code])


@cache
def _codes() -> dict[str, str]:
    return _ALSO | {
        _bare(spelling): code
        for language in languages()
        for code, name in Locale(language).territories.items()
        if code.isalpha() and code not in _NOT_COUNTRIES
        for spelling in (code, name, _flag(code))
    }


def _flag(code: str) -> str:
    return "".join(chr(ord("\N{REGIONAL INDICATOR SYMBOL LETTER A}") + ord(letter) - ord("A")) for letter in code)


def _bare(typed: str) -> str:
    words = folded(typed).replace("&", "and").replace(".", "").replace("-", " ").split()
    return "".join(word for word in words if word != "the")
