"""Telegram's news of who is where: the bot's own rights, members' moves, and people unblocking the bot."""

from functools import partial

from aiogram import Bot, F, Router
from aiogram.enums import ChatMemberStatus, ChatType
from aiogram.types import ChatMemberUpdated

from billing.door import chats, news
from billing.platform.reception import Caller
from billing.roster import people
from billing.services import Services
from handlers import entries


def router() -> Router:
    router = Router()
    router.my_chat_member.register(blocked_or_unblocked, F.chat.type == ChatType.PRIVATE)
    router.my_chat_member.register(rights_changed)
    router.chat_member.register(someone_moved)
    return router


async def blocked_or_unblocked(change: ChatMemberUpdated, bot: Bot, services: Services, caller: Caller) -> None:
    if change.new_chat_member.status == ChatMemberStatus.MEMBER:
        await caller.all_round(partial(people.heard_from, change.chat.id, bot.id, services.now()))


async def rights_changed(change: ChatMemberUpdated, services: Services) -> None:
    await chats.check(services, change.chat.id, changed=True)


async def someone_moved(change: ChatMemberUpdated, services: Services) -> None:
    by_moderator = change.from_user.id != services.bot_id
    was_banned = change.old_chat_member.status == ChatMemberStatus.KICKED
    move = news.Move(
        banned=by_moderator and change.new_chat_member.status == ChatMemberStatus.KICKED,
        ban_changed_at=change.date if by_moderator and was_banned else None,
    )
    await entries.note(change, services)
    await news.moved(services, change.chat.id, change.new_chat_member.user.id, move)
