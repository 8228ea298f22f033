"""A link to the bot arrives as /start and a payload: an offer's code, a command, or a prefix and a token."""

import re

from aiogram.filters import Filter
from aiogram.types import Message, TelegramObject

_START = re.compile(r"/start(?:@\w+)?\s+(\S+)")


class StartLink(Filter):
    """Passes a link of one kind, and gives its handler the `token`."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix

    async def __call__(self, message: Message) -> dict[str, str] | bool:
        payload = payload_of(message)
        return payload.startswith(self.prefix) and {"token": payload.removeprefix(self.prefix)}


def payload_of(event: TelegramObject) -> str:
    """In lower case, and empty unless they have followed a link themselves."""
    typed = event.text if isinstance(event, Message) and not event.forward_origin else None
    found = _START.match((typed or "").lstrip().lower())
    return found[1] if found else ""
