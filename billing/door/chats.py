"""Connecting a chat, and watching that the bot can still guard it."""

from dataclasses import dataclass
from datetime import datetime

from tortoise.queryset import QuerySet

from billing.errors import Denied, Why
from billing.messages import alerts
from billing.platform import whose
from billing.ports import ChatInfo, Reason, Refused
from billing.records import walls
from billing.records.database import atomic, change
from billing.records.models import Chat, Cover, Membership, Offer, Seat
from billing.roster import people
from billing.rules.seats import Wanted
from billing.rules.state import Standing
from billing.services import Services
from billing.showing import chat_view
from billing.views import AlertKind, ChatView, Profile, Resolution
from billing.work.due import wake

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
    holder = await _other_holder(telegram_id)
    if holder and not await services.door.is_run_by(telegram_id, by):
        raise Denied(Why.BOT_NOT_ADMIN)
    info = await services.door.inspect(telegram_id)
    if isinstance(info, Refused):
        raise Denied(Why.BOT_NOT_ADMIN)
    if info.is_basic_group:
        raise Denied(Why.BASIC_GROUP)
    if info.is_public:
        raise Denied(Why.PUBLIC_CHAT)
    if missing := _missing_right(info):
        raise Denied(Why(missing.reason))
    if not await services.door.is_run_by(telegram_id, by):
        raise Denied(Why.NOT_YOUR_CHAT)
    taken_from = await _require_lost(services, holder, telegram_id) if holder else []
    chat = await _save(telegram_id, info, services.now(), lost_by=holder)
    leaks = info.discussion_id is not None and not await Chat.exists(telegram_id=info.discussion_id)
    return Connected(chat_view(chat), leaks, tuple(taken_from))


async def all_of() -> list[ChatView]:
    return [chat_view(chat) for chat in await _connected().order_by("id")]


@atomic
async def forget(chat: Chat, now: datetime) -> None:
    """Until it is connected again."""
    offer_ids = [cover.offer_id for cover in await Cover.filter(chat=chat)]
    if await Offer.exists(id__in=offer_ids, is_open=True) or await Seat.exists(chat=chat, wanted=Wanted.IN):
        raise Denied(Why.CHAT_IN_USE)
    await _let_go(chat, now)


async def out_of_reach(chat: Chat) -> Refused | None:
    """Once another creator has connected a chat that was forgotten, the bot's rights there are theirs."""
    return Refused(Reason.BOT_NOT_ADMIN) if chat.forgotten and await _other_holder(chat.telegram_id) else None


async def check(services: Services, telegram_id: int, *, changed: bool = False) -> None:
    """`changed` is Telegram's word that our rights did. They may be back as they were by the time that we look."""
    if chat := await Chat.get_or_none(telegram_id=telegram_id, forgotten=False):
        await _update(chat, await services.door.inspect(telegram_id), services.now(), changed=changed)


async def check_all(services: Services) -> None:
    """No update says that a chat was made public, and one about rights can be lost."""
    for chat in await Chat.all():
        await check(services, chat.telegram_id)


async def _require_lost(services: Services, holder: int, telegram_id: int) -> list[Profile]:
    """A creator has lost a chat that nobody on their team runs. Gives their owners."""
    with walls.within(holder):
        staff, owners = await people.staff(), await people.owners()
    for each in staff:
        if await services.door.is_run_by(telegram_id, each.telegram_id):
            raise Denied(Why.CHAT_TAKEN)
    return owners


async def _let_go(chat: Chat, now: datetime) -> None:
    await change(chat, forgotten=True, can_invite=False, can_ban=False)
    await alerts.resolve([AlertKind.RIGHTS_LOST, AlertKind.CHAT_PUBLIC], chat, Resolution.DISMISSED, now)


@atomic
async def _save(telegram_id: int, info: ChatInfo, now: datetime, lost_by: int | None) -> Chat:
    if await _connected().exclude(telegram_id=telegram_id).count() >= MOST_CONNECTED:
        raise Denied(Why.TOO_MANY_CHATS)
    if holder := await _other_holder(telegram_id):
        if holder != lost_by:
            raise Denied(Why.CHAT_TAKEN)
        with walls.within(holder):
            await _let_go(await Chat.get(telegram_id=telegram_id), now)
    chat = await Chat.get_or_none(telegram_id=telegram_id) or await Chat.create(
        telegram_id=telegram_id,
        title=info.title,
        is_channel=info.is_channel,
        can_invite=True,
        can_ban=True,
    )
    await change(chat, forgotten=False)
    await _update(chat, info, now)
    return chat


@atomic
async def _update(chat: Chat, info: ChatInfo | Refused, now: datetime, *, changed: bool = False) -> None:
    before = chat.can_invite, chat.can_ban
    if isinstance(info, Refused):
        await change(chat, can_invite=False, can_ban=False)
    else:
        await change(chat, title=info.title, can_invite=info.can_invite, can_ban=info.can_ban)
        await alerts.keep(AlertKind.CHAT_PUBLIC, chat, now, while_=info.is_public)
    missing = info if isinstance(info, Refused) else _missing_right(info)
    await alerts.keep(AlertKind.RIGHTS_LOST, chat, now, while_=missing is not None, cause=missing)
    if changed or (chat.can_invite, chat.can_ban) != before:
        if chat.can_invite:  # Whoever left or asked to join meanwhile was not announced.
            await wake(Seat.filter(chat=chat, wanted=Wanted.IN), now)
        await wake(Seat.filter(chat=chat, problem__isnull=False), now)
        offer_ids = [cover.offer_id for cover in await Cover.filter(chat=chat)]
        await wake(Membership.filter(offer_id__in=offer_ids, standing__in=[Standing.GRACE, Standing.LAPSED]), now)


async def _other_holder(telegram_id: int) -> int | None:
    holder = await whose.chat(telegram_id)
    return None if holder == walls.creator_id() else holder


def _connected() -> QuerySet[Chat]:
    return Chat.filter(forgotten=False)


def _missing_right(info: ChatInfo) -> Refused | None:
    match info.can_invite, info.can_ban:
        case False, False:
            return Refused(Reason.BOT_NOT_ADMIN)
        case False, _:
            return Refused(Reason.NO_INVITE_RIGHT)
        case _, False:
            return Refused(Reason.NO_BAN_RIGHT)
    return None
