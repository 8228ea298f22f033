"""What Telegram's refusals mean. The status is not to be trusted, so they are told apart by their text."""

from collections.abc import Awaitable, Callable, Coroutine
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from billing.ports import Reason, Refused
from bot.telegram.client import REFUSALS

P = ParamSpec("P")
T = TypeVar("T")

_TEXTS = {
    Reason.NO_INVITE_RIGHT: ("rights to manage chat invite link", "rights to manage chat join requests"),
    Reason.NO_BAN_RIGHT: ("rights to restrict/unrestrict",),
    Reason.BOT_NOT_ADMIN: (
        "bot was kicked",
        "bot is not a member",
        "member list is inaccessible",
        "CHAT_ADMIN_REQUIRED",
        "CHANNEL_PRIVATE",
    ),
    Reason.IS_ADMIN: ("can't remove chat owner", "user is an administrator"),
    Reason.TOO_MANY_CHATS: ("CHANNELS_TOO_MUCH",),
    Reason.NO_REQUEST: ("HIDE_REQUESTER_MISSING", "USER_ALREADY_PARTICIPANT", "USER_ID_INVALID"),
    Reason.BLOCKED: ("bot was blocked by the user",),
    Reason.NEVER_STARTED: ("bot can't initiate conversation",),
    Reason.ACCOUNT_DELETED: ("user is deactivated",),
}


def refusable(
    *, chat_not_found: Reason
) -> Callable[[Callable[P, Awaitable[T]]], Callable[P, Coroutine[Any, Any, T | Refused]]]:
    """Give a call's refusal back as a value. "Chat not found" means one thing of a person and another of a channel."""

    def decorate(call: Callable[P, Awaitable[T]]) -> Callable[P, Coroutine[Any, Any, T | Refused]]:
        @wraps(call)
        async def attempt(*args: P.args, **kwargs: P.kwargs) -> T | Refused:
            try:
                return await call(*args, **kwargs)
            except REFUSALS as error:
                known = (reason for reason, texts in _TEXTS.items() if any(text in error.message for text in texts))
                otherwise = chat_not_found if "chat not found" in error.message else Reason.OTHER
                return Refused(next(known, otherwise), error.message)

        return attempt

    return decorate
