"""A creator's chats, and watching that the bot can still guard them."""

from datetime import datetime

from tortoise.queryset import QuerySet

from billing.errors import Denied, Why
from billing.messages import alerts
from billing.platform import whose
from billing.ports import ChatInfo, Reason, Refused
from billing.records import walls
from billing.records.database import atomic, change
from billing.records.models import Chat, Cover, Membership, Offer, Seat
from billing.rules.seats import Wanted
from billing.rules.state import Standing
from billing.services import Services
from billing.showing import chat_view
from billing.views import AlertKind, ChatView, Resolution
from billing.work.due import wake


async def all_of() -> list[ChatView]:
    return [chat_view(chat) for chat in await connected().order_by("id")]


@atomic
async def forget(chat: Chat, now: datetime) -> None:
    """Until it is connected again."""
    on_sale = await Offer.exists(id__in=await offer_ids(chat.id), is_open=True)
    if on_sale or await Seat.exists(chat=chat, wanted=Wanted.IN):
        raise Denied(Why.CHAT_IN_USE)
    await let_go(chat, now)


async def out_of_reach(chat: Chat) -> Refused | None:
    """Once another creator has connected a chat that was forgotten, the bot's rights there are theirs."""
    return Refused(Reason.BOT_NOT_ADMIN) if chat.forgotten and await other_holder(chat.telegram_id) else None


async def check(services: Services, telegram_id: int, *, changed: bool = False) -> None:
    """`changed` is Telegram's word that our rights did. They may be back as they were by the time that we look."""
    if chat := await Chat.get_or_none(telegram_id=telegram_id, forgotten=False):
        await note_rights(chat, await services.door.inspect(telegram_id), services.now(), changed=changed)


async def check_all(services: Services) -> None:
    """No update says that a chat was made public, and one about rights can be lost."""
    for chat in await connected():
        await check(services, chat.telegram_id)


async def let_go(chat: Chat, now: datetime) -> None:
    await change(chat, forgotten=True, can_invite=False, can_ban=False)
    await alerts.resolve([AlertKind.RIGHTS_LOST, AlertKind.CHAT_PUBLIC], chat, Resolution.DISMISSED, now)


@atomic
async def note_rights(chat: Chat, info: ChatInfo | Refused, now: datetime, *, changed: bool = False) -> None:
    before = chat.can_invite, chat.can_ban
    if isinstance(info, Refused):
        await change(chat, can_invite=False, can_ban=False)
    else:
        await change(chat, title=info.title, can_invite=info.can_invite, can_ban=info.can_ban)
        await alerts.keep(AlertKind.CHAT_PUBLIC, chat, now, while_=info.is_public)
    missing = info if isinstance(info, Refused) else missing_right(info)
    await alerts.keep(AlertKind.RIGHTS_LOST, chat, now, while_=missing is not None, cause=missing)
    if changed or (chat.can_invite, chat.can_ban) != before:
        if chat.can_invite:  # Whoever left or asked to join meanwhile was not announced.
            await wake(Seat.filter(chat=chat, wanted=Wanted.IN), now)
        await wake(Seat.filter(chat=chat, problem__isnull=False), now)
        memberships = Membership.filter(offer_id__in=await offer_ids(chat.id))
        await wake(memberships.filter(standing__in=[Standing.GRACE, Standing.LAPSED]), now)


async def other_holder(telegram_id: int) -> int | None:
    holder = await whose.chat(telegram_id)
    return None if holder == walls.creator_id() else holder


async def offer_ids(chat_id: int) -> list[int]:
    return [cover.offer_id for cover in await Cover.filter(chat_id=chat_id)]


def connected() -> QuerySet[Chat]:
    return Chat.filter(forgotten=False)


def missing_right(info: ChatInfo) -> Refused | None:
    match info.can_invite, info.can_ban:
        case False, False:
            return Refused(Reason.BOT_NOT_ADMIN)
        case False, _:
            return Refused(Reason.NO_INVITE_RIGHT)
        case _, False:
            return Refused(Reason.NO_BAN_RIGHT)
    return None
