"""Saying something in one person's language."""

import re
from datetime import UTC, date, datetime, timedelta
from enum import Enum

from babel.dates import format_date, format_datetime
from babel.lists import format_list
from babel.numbers import format_currency, format_decimal, format_percent
from babel.units import format_unit
from markupsafe import Markup, escape

from billing.rules.fees import Fee
from billing.rules.ledger import Card
from billing.rules.money import STARS, Money
from billing.views import ChatView, PlanView, Profile
from locales.catalogues import message, nearest

_BRANDS = {"amex": "American Express", "jcb": "JCB", "unionpay": "UnionPay"}
_NOT_A_QUANTITY = re.compile(r"(.+_)?(id|year)")


class Words:
    def __init__(self, language: str) -> None:
        self.language = nearest(language)

    def __call__(self, key: str | Enum, /, **values: object) -> Markup:
        """HTML, in which every value is text. `DeclineClass.FUNDS` stands for the key "decline_class.funds".

        `count` chooses among plural forms. Digits are grouped, unless the value's name ends in "id" or "year".
        """
        text = message(self.language, key_of(key) if isinstance(key, Enum) else key, values.get("count"))
        return Markup(text).format(**{name: self._blank(name, value) for name, value in values.items()})

    def plain(self, key: str | Enum, /, **values: object) -> str:
        """For buttons, menus and other places that take no markup."""
        return self(key, **values).striptags()

    def label(self, key: str | Enum) -> Markup:
        """A clause that stands alone, and so begins with a capital."""
        clause = self(key)
        return clause[:1].upper() + clause[1:]

    def sentence(self, key: str | Enum) -> Markup:
        return self.label(key) + "."

    def show(self, value: object) -> Markup:
        match value:
            case Enum():
                return self(value)
            case Money():
                return escape(self._money(value))
            case Fee():
                return escape(format_percent(value.percent / 100, locale=self.language, decimal_quantization=False))
            case PlanView(interval=None, days=None):
                return self("price.lifetime", price=value.price)
            case PlanView(interval=None, days=int(days)):
                return self("price.pass", price=value.price, span=timedelta(days))
            case PlanView():
                return self(f"price.{value.interval}", price=value.price)
            case Card(debit=True):
                return self("account", scheme=value.brand, last4=value.last4)
            case Card():
                return self("card", brand=_BRANDS.get(value.brand, value.brand.title()), last4=value.last4)
            case ChatView():
                return escape(value.title)
            case Profile(on_telegram=False):
                return escape(value.name)
            case Profile():
                return self("person" if value.username is None else "person.with_username", **vars(value))
            case datetime():
                return self._moment(value)
            case date():
                return escape(format_date(value, self.plain("format.day"), locale=self.language))
            case int():
                return escape(format_decimal(value, locale=self.language))
            case timedelta():
                return escape(self._span(value))
            case list() | tuple():
                return Markup(format_list([self.show(each) for each in value], locale=self.language))
            case _:
                return escape(value)

    def _blank(self, name: str, value: object) -> Markup:
        return escape(value) if isinstance(value, int) and _NOT_A_QUANTITY.fullmatch(name) else self.show(value)

    def _money(self, money: Money) -> str:
        if money.currency == STARS:
            return f"⭐{format_decimal(money.amount_minor, locale=self.language)}"
        # Babel's idea of a currency's decimals is not Stripe's, so it may add digits but never round.
        return format_currency(money.amount, money.currency.upper(), locale=self.language, decimal_quantization=False)

    def _moment(self, moment: datetime) -> Markup:
        """Telegram and our pages show this in the reader's time zone. The text inside is for older clients."""
        fallback = format_datetime(moment, self.plain("format.moment"), tzinfo=UTC, locale=self.language)
        return Markup('<tg-time unix="{}" format="wDt">{}</tg-time>').format(int(moment.timestamp()), fallback)

    def _span(self, span: timedelta) -> str:
        hours = round(span / timedelta(hours=1))
        count, unit = (hours // 24, "day") if hours > 24 and hours % 24 == 0 else (hours, "hour")
        return format_unit(count, f"duration-{unit}", locale=self.language)


def key_of(member: Enum) -> str:
    return f"{re.sub('(?<=.)(?=[A-Z])', '_', type(member).__name__)}.{member.name}".lower()
