"""A courtesy to someone other than the person who asked. Nothing depends on its arriving."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

from aiogram import Bot
from aiogram.exceptions import TelegramBadRequest, TelegramForbiddenError

from billing.links import Links
from billing.ports import TryLater
from billing.views import Profile
from handlers.screens.screen import Screen, Voice
from locales import Words

UNDELIVERED = TelegramBadRequest, TelegramForbiddenError, TryLater


@dataclass(frozen=True)
class Office:
    """The shared bot, which is the one that every team has started."""

    bot: Bot
    links: Links

    async def tell(self, readers: Iterable[Profile], news: Callable[[Voice], Screen]) -> None:
        for reader in readers:
            with suppress(*UNDELIVERED):
                await news(Voice(Words(reader.language), self.links)).send(self.bot, reader.telegram_id)

    async def say(self, readers: Iterable[Profile], key: str, /, **values: object) -> None:
        await self.tell(readers, lambda voice: Screen(voice.words(key, **values)))
