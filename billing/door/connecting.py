"""Connecting a chat: who may, and what it must be like."""

from dataclasses import dataclass
from datetime import datetime

from billing.door import chats
from billing.errors import Denied, Why
from billing.ports import ChatInfo, Refused
from billing.records import walls
from billing.records.database import atomic, change
from billing.records.models import Chat
from billing.roster import people
from billing.services import Services
from billing.showing import chat_view
from billing.views import ChatView, Profile

MOST_CONNECTED = 50


@dataclass(frozen=True)
class Connected:
    chat: ChatView
    leaks: bool
    """Every post is copied into a discussion group that is not connected."""
    taken_from: tuple[Profile, ...] = ()
    """The owners of the creator who had it."""


async def connect(services: Services, telegram_id: int, by: int) -> Connected:
    """Anyone can name any chat, so to all but its admins another creator's is like one that the bot is not in."""
    holder = await chats.other_holder(telegram_id)
    if holder and not await services.door.is_run_by(telegram_id, by):
        raise Denied(Why.BOT_NOT_ADMIN)
    info = await services.door.inspect(telegram_id)
    if isinstance(info, Refused):
        raise Denied(Why.BOT_NOT_ADMIN)
    if info.is_basic_group:
        raise Denied(Why.BASIC_GROUP)
    if info.is_public:
        raise Denied(Why.PUBLIC_CHAT)
    if missing := chats.missing_right(info):
        raise Denied(Why(missing.reason))
    if not await services.door.is_run_by(telegram_id, by):
        raise Denied(Why.NOT_YOUR_CHAT)
    taken_from = await _require_lost(services, holder, telegram_id) if holder else []
    chat = await _save(telegram_id, info, services.now(), lost_by=holder)
    leaks = info.discussion_id is not None and not await Chat.exists(telegram_id=info.discussion_id)
    return Connected(chat_view(chat), leaks, tuple(taken_from))


async def _require_lost(services: Services, holder: int, telegram_id: int) -> list[Profile]:
    """A creator has lost a chat that nobody on their team runs. Gives their owners."""
    with walls.within(holder):
        staff, owners = await people.staff(), await people.owners()
    for each in staff:
        if await services.door.is_run_by(telegram_id, each.telegram_id):
            raise Denied(Why.CHAT_TAKEN)
    return owners


@atomic
async def _save(telegram_id: int, info: ChatInfo, now: datetime, lost_by: int | None) -> Chat:
    if await chats.connected().exclude(telegram_id=telegram_id).count() >= MOST_CONNECTED:
        raise Denied(Why.TOO_MANY_CHATS)
    if holder := await chats.other_holder(telegram_id):
        if holder != lost_by:
            raise Denied(Why.CHAT_TAKEN)
        with walls.within(holder):
            await chats.let_go(await Chat.get(telegram_id=telegram_id), now)
    chat = await Chat.get_or_none(telegram_id=telegram_id) or await Chat.create(
        telegram_id=telegram_id,
        title=info.title,
        is_channel=info.is_channel,
        can_invite=True,
        can_ban=True,
    )
    await change(chat, forgotten=False)
    await chats.note_rights(chat, info, now)
    return chat
