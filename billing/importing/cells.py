"""One cell's value, from under whatever a spreadsheet or a typist did to it."""

import re
import unicodedata
from functools import lru_cache

from billing.importing.problems import ListFault
from billing.rules.money import Interval, Term
from billing.spelling import letters

LARGEST_ID = 2**52
LONGEST_VALUE = 254
LONGEST_NAME = 129
"""Telegram's: two names of 64, and a space."""

_BLANKS = {"", "-", "–", "—", "n/a", "N/A", "null", "NULL", "None"}
_INVISIBLE = re.compile("[\x00\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")
_KEPT_AS_TEXT = re.compile(r"""=\s*"(.*)"|['’‘`](.*?)['’]?""")
_FORMULA_GUARD = re.compile(r"""(?:^|(?<=[,;\t\r\n]))'(?=[\s"']*[=+\-@＝＋－＠])|^'(?=[\t\r])""")
_ID = re.compile(r"([0-9]+|[1-9][0-9]{0,2}([ ,.'’_])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]0+)?")
_THOUSANDS_OR_DECIMALS = re.compile(r"\d{1,3}[.,]000")
_EXPONENT = re.compile(r"\d+([.,]\d+)?[eе][+-]?\d+", re.IGNORECASE)
_USERNAME = re.compile(r"(@|(https?://)?t\.me/)\w+")
_EMAIL = re.compile(r"(?:mailto:)?([\w!#$%&'*+/=?^`{|}~.-]+@[\w-]+(?:\.[\w-]+)+)", re.ASCII)
_STRIPE_ID = re.compile(r"(sub|cus)_[A-Za-z0-9]+")
_PASS = re.compile(r"(?:pase|pasede|на)?([1-9]\d{0,3})(?:days?|daypass|dias?|дн|день|дня|днеи)")
_TERMS = {
    Term(Interval.WEEK): "weekly, week, semanal, semana, неделя, еженедельно, недельный",
    Term(Interval.MONTH): "monthly, month, mensual, mes, месяц, ежемесячно, месячный",
    Term(Interval.QUARTER): "quarterly, quarter, 3 months, trimestral, trimestre, квартал, ежеквартально, 3 месяца",
    Term(Interval.YEAR): "yearly, year, annual, annually, anual, año, год, ежегодно, годовой",
    Term(): "lifetime, forever, for good, for life, de por vida, para siempre, vitalicio, навсегда, бессрочно",
}


def bare(text: str) -> str:
    """The letters of as much of it as could be a value."""
    return letters(text[:LONGEST_VALUE])


def plain(cell: str) -> str:
    """Without the marks that make a spreadsheet keep a number as text."""
    text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", cell.strip()[: LONGEST_VALUE + 1])).strip()
    if marked := _KEPT_AS_TEXT.fullmatch(text):
        text = (marked[1] or marked[2] or "").strip()
    return "" if text in _BLANKS else text


def words(cell: str) -> str:
    """A name on one line, without the apostrophes that an export puts before what could be a formula."""
    text = _FORMULA_GUARD.sub("", cell[:LONGEST_VALUE])
    return unicodedata.normalize("NFC", " ".join(_CONTROL.sub(" ", text).split()))[:LONGEST_NAME]


def telegram_id(text: str) -> int | ListFault:
    if _THOUSANDS_OR_DECIMALS.fullmatch(text):
        return ListFault.AMBIGUOUS_ID
    if found := _ID.fullmatch(text):
        number = int(found[1].replace(found[2] or " ", ""))
        return number if 0 < number < LARGEST_ID else ListFault.NOT_AN_ID
    if _EXPONENT.fullmatch(text):
        return ListFault.ROUNDED_ID
    if _USERNAME.fullmatch(text):
        return ListFault.USERNAME
    return ListFault.NOT_AN_ID if text else ListFault.EMPTY_CELL


def email(text: str) -> str | ListFault:
    found = _EMAIL.fullmatch(text) if len(text) <= LONGEST_VALUE else None
    return found[1] if found else text and ListFault.NOT_AN_EMAIL


def stripe_id(text: str) -> str | ListFault:
    return text if not text or _STRIPE_ID.fullmatch(text) else ListFault.NOT_A_STRIPE_ID


@lru_cache
def term(text: str) -> Term | None:
    name = bare(text)
    if days := _PASS.fullmatch(name):
        return Term(days=int(days[1]))
    return _TERM_NAMED.get(name)


_TERM_NAMED = {bare(name): each for each, names in _TERMS.items() for name in names.split(",")}
