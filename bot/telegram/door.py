"""Billing's `Door`, on the Bot API."""

from aiogram import Bot
from aiogram.enums import ChatType
from aiogram.exceptions import TelegramBadRequest
from aiogram.methods import TelegramMethod
from aiogram.types import ChatMemberAdministrator, ChatMemberBanned, ChatMemberLeft, ChatMemberMember, ChatMemberOwner
from pydantic import BaseModel

from billing.ports import ChatInfo, Heads, Reason
from billing.rules.seats import Presence
from bot.telegram.client import REFUSALS
from bot.telegram.refusals import refusable

in_a_chat = refusable(chat_not_found=Reason.BOT_NOT_ADMIN)
_UNKNOWN_USER = "PARTICIPANT_ID_INVALID", "member not found", "user not found"


class _Chat(BaseModel):
    """Only what we need. aiogram's own model refuses a chat whose pinned post is of a kind newer than aiogram."""

    type: str
    title: str = ""
    username: str | None = None
    active_usernames: list[str] = []
    linked_chat_id: int | None = None


class _GetChat(TelegramMethod[_Chat]):
    __returning__ = _Chat
    __api_method__ = "getChat"

    chat_id: int


class TelegramDoor:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot

    @in_a_chat
    async def inspect(self, chat_id: int) -> ChatInfo:
        chat = await self._bot(_GetChat(chat_id=chat_id))
        me = await self._bot.get_chat_member(chat_id, self._bot.id)
        return ChatInfo(
            title=chat.title,
            is_channel=chat.type == ChatType.CHANNEL,
            is_basic_group=chat.type == ChatType.GROUP,
            is_public=bool(chat.username or chat.active_usernames),
            can_invite=isinstance(me, ChatMemberAdministrator) and me.can_invite_users,
            can_ban=isinstance(me, ChatMemberAdministrator) and me.can_restrict_members,
            discussion_id=chat.linked_chat_id if chat.type == ChatType.CHANNEL else None,
        )

    async def is_run_by(self, chat_id: int, user_id: int) -> bool:
        """Its owner, or an admin who could do by hand what the bot will do for them."""
        try:
            member = await self._bot.get_chat_member(chat_id, user_id)
        except REFUSALS:
            return False
        if isinstance(member, ChatMemberAdministrator):
            return member.can_invite_users and member.can_restrict_members
        return isinstance(member, ChatMemberOwner)

    @in_a_chat
    async def presence(self, chat_id: int, user_id: int) -> Presence:
        try:
            member = await self._bot.get_chat_member(chat_id, user_id)
        except TelegramBadRequest as error:
            if any(text in error.message for text in _UNKNOWN_USER):
                return Presence.OUTSIDE
            raise
        if isinstance(member, ChatMemberBanned):
            return Presence.BANNED
        # Someone restricted is inside only if `is_member` says so.
        inside = not isinstance(member, ChatMemberLeft) and getattr(member, "is_member", True)
        return Presence.INSIDE if inside else Presence.OUTSIDE

    @in_a_chat
    async def is_exempt(self, chat_id: int, user_id: int) -> bool:
        """Only someone who pays Telegram for the channel is a plain member until a date."""
        member = await self._bot.get_chat_member(chat_id, user_id)
        subscribes = isinstance(member, ChatMemberMember) and member.until_date is not None
        return subscribes or member.user.is_bot or isinstance(member, ChatMemberOwner | ChatMemberAdministrator)

    @in_a_chat
    async def count_heads(self, chat_id: int) -> Heads:
        admins = await self._bot.get_chat_administrators(chat_id, return_bots=True)
        return Heads(await self._bot.get_chat_member_count(chat_id), [admin.user.id for admin in admins])

    @in_a_chat
    async def ban(self, chat_id: int, user_id: int) -> None:
        await self._bot.ban_chat_member(chat_id, user_id)

    @in_a_chat
    async def unban(self, chat_id: int, user_id: int) -> None:
        # Without the flag, Telegram ejects someone who is inside.
        await self._bot.unban_chat_member(chat_id, user_id, only_if_banned=True)

    @in_a_chat
    async def approve(self, chat_id: int, user_id: int) -> None:
        await self._bot.approve_chat_join_request(chat_id, user_id)

    @in_a_chat
    async def invite_link(self, chat_id: int, user_id: int) -> str:
        link = await self._bot.create_chat_invite_link(chat_id, name=f"Member {user_id}", creates_join_request=True)
        return link.invite_link
