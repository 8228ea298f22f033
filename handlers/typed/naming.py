"""Whom a creator means: by a name, a username, a t.me link, an id, a contact or a forwarded message."""

import re
from dataclasses import dataclass
from enum import StrEnum, auto

from aiogram.types import Contact, Message, MessageOriginHiddenUser, MessageOriginUser, User

from billing.views import Profile
from handlers.buttons.members import SEARCH_BYTES

_USERNAME = re.compile(r"(?:https?://)?(?:(?:www\.)?(?:t|telegram)\.me/@?(\w+)|(\w+)\.t\.me)(?:[/?].*)?", re.IGNORECASE)
_ID = re.compile(r"(?:tg://user\?id=|id[:\s]*|#)(\d+)", re.IGNORECASE)


class NamingFault(StrEnum):
    NOT_A_PERSON = auto()
    NO_TEXT = auto()


@dataclass(frozen=True)
class Named:
    text: str
    """What to search for."""
    profile: Profile | None = None
    """Given when Telegram says exactly who it is."""
    hidden: bool = False
    """Their privacy settings leave only the name."""


def named_by(message: Message) -> Named | NamingFault:
    match message.forward_origin or message.contact:
        case MessageOriginUser(sender_user=User(is_bot=False) as user):
            return Named(str(user.id), Profile(user.id, user.full_name, user.username, ""))
        case MessageOriginHiddenUser(sender_user_name=name):
            return Named(search_text(name), hidden=True)
        case Contact(user_id=int(user_id), first_name=name):
            return Named(str(user_id), Profile(user_id, name, None, ""))
        case None:
            text = search_text(message.text or "")
            return Named(text) if text else NamingFault.NO_TEXT
        case _:
            return NamingFault.NOT_A_PERSON


def search_text(typed: str) -> str:
    """Made to fit in a button. A search is for parts of names, so cutting it short loses nobody."""
    typed = typed.strip()
    if link := _USERNAME.fullmatch(typed):
        return search_text(f"@{link[1] or link[2]}")
    if labelled := _ID.fullmatch(typed):
        return search_text(labelled[1])
    words = "".join(each if each.isprintable() and each not in ":,()" else " " for each in typed).split()
    return " ".join(words).encode()[:SEARCH_BYTES].decode(errors="ignore").strip()
