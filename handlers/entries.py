"""Reading Telegram's news of a move for whether someone has got in, and how."""

from aiogram.filters import JOIN_TRANSITION, ChatMemberUpdatedFilter
from aiogram.types import ChatMemberMember, ChatMemberUpdated

from billing.door import news
from billing.rules.guests import Entrance
from billing.services import Services
from billing.views import Profile

_is_entry = ChatMemberUpdatedFilter(JOIN_TRANSITION)


async def note(change: ChatMemberUpdated, services: Services) -> None:
    """We approve only members, so those entries are passed over."""
    member, user = change.new_chat_member, change.new_chat_member.user
    if change.from_user.id == services.bot_id or not await _is_entry(change):
        return
    approved = change.via_join_request or (change.invite_link and change.invite_link.creates_join_request)
    await news.entered(
        services,
        change.chat.id,
        Profile(user.id, user.full_name, user.username, user.language_code or ""),
        Entrance.ADMIN if approved or change.from_user.id != user.id else Entrance.LINK,
        exempt=isinstance(member, ChatMemberMember) and member.until_date is not None,
    )
