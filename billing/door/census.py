"""Telegram's count of a chat, against the people whom we know to be inside. It lists nobody but the admins."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto

from tortoise.functions import Count

from billing.ports import Refused
from billing.records.models import Chat, Seat
from billing.rules.guests import Guest
from billing.rules.seats import Presence, Wanted
from billing.services import Services
from billing.showing import chat_view
from billing.views import ChatView


class Known(StrEnum):
    """Each person is counted once, under the first that fits."""

    ADMINS = auto()
    MEMBERS = auto()
    LEAVING = auto()
    LET_STAY = auto()
    EXEMPT = auto()
    STRANGERS = auto()
    OTHERS = auto()


_GUESTS = {
    Guest.LET_STAY: Known.LET_STAY,
    Guest.EXEMPT: Known.EXEMPT,
    Guest.NEW: Known.STRANGERS,
    Guest.REPORTED: Known.STRANGERS,
}


@dataclass(frozen=True)
class Census:
    total: int
    known: Mapping[Known, int]
    unread: int
    """Members whom we have yet to look up in this chat."""

    @property
    def gap(self) -> int:
        """Below zero if someone has left unannounced, or Telegram's count lags."""
        return self.total - sum(self.known.values())


async def of_all_chats(services: Services) -> dict[ChatView, Census | Refused]:
    chats = await Chat.filter(forgotten=False).order_by("id")
    return {chat_view(chat): await _take(services, chat) for chat in chats}


async def _take(services: Services, chat: Chat) -> Census | Refused:
    heads = await services.door.count_heads(chat.telegram_id)
    if isinstance(heads, Refused):
        return heads
    seats = Seat.filter(chat=chat)
    known = Counter({Known.ADMINS: len(heads.admin_ids)})
    admins = [seat.id for seat in await seats.filter(person__telegram_id__in=heads.admin_ids)]
    inside = seats.filter(presence=Presence.INSIDE).exclude(id__in=admins)
    for row in await inside.annotate(count=Count("id")).group_by("wanted", "guest").values("wanted", "guest", "count"):
        known[_known_as(row["wanted"], row["guest"])] += row["count"]
    unread = await seats.filter(wanted=Wanted.IN, presence=Presence.UNKNOWN).count()
    return Census(heads.total, {kind: known[kind] for kind in Known if known[kind]}, unread)


def _known_as(wanted: Wanted, guest: Guest | None) -> Known:
    if wanted is not Wanted.UNMANAGED:
        return Known.MEMBERS if wanted is Wanted.IN else Known.LEAVING
    return _GUESTS.get(guest, Known.OTHERS) if guest else Known.OTHERS
