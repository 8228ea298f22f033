"""Whose a subscription says it is."""

import re
from collections.abc import Mapping

from billing.adopting.values import Sale
from billing.spelling import folded
from billing.tokens import digest

_TELEGRAM_KEY = re.compile(r"(telegram|tg)(user|chat)?u?id")
_BARE_KEY = re.compile(r"(user|chat)id")
"""Many bots keep a Telegram id under one of these, and many websites an id of their own."""
_ID = re.compile(r"[1-9][0-9]{0,15}")


def telegram_id_of(sale: Sale, *, trusts_user_id: bool) -> int | None:
    """The subscription's word outweighs its customer's. Where one of them gives two ids, neither is taken."""
    for key in (_TELEGRAM_KEY, _BARE_KEY) if trusts_user_id else (_TELEGRAM_KEY,):
        for metadata in (sale.metadata, sale.customer_metadata):
            if ids := _ids_under(key, metadata):
                return ids.pop() if len(ids) == 1 else None
    return None


def is_ours(sale: Sale, installation_id: str) -> bool:
    return sale.metadata.get("doorkeep_installation") == installation_id


def mailbox_of(email: str) -> str:
    return digest(email.lower())


def particulars(name: str = "", email: str | None = None) -> dict[str, object]:
    """An adoptee's columns that say whose it is. With nothing given, they erase that."""
    searchable = folded(f"{name} {email or ''}").strip()
    return {"name": name, "email": email, "mailbox": email and mailbox_of(email), "searchable": searchable}


def _ids_under(key: re.Pattern[str], metadata: Mapping[str, str]) -> set[int]:
    values = (value.strip() for name, value in metadata.items() if key.fullmatch(re.sub(r"[\W_]", "", name.lower())))
    return {int(value) for value in values if _ID.fullmatch(value)}
