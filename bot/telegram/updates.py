"""Updates go into the inbox unparsed, so that one which aiogram cannot read holds up no other."""

import json
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any

import structlog
from aiogram import Bot, Dispatcher
from aiogram.types import Update
from cryptography.fernet import Fernet, InvalidToken
from pydantic import ValidationError

from billing.inbox import updates as inbox
from billing.inbox.items import Reader
from billing.platform.values import OwnBot
from billing.services import Services, Shared
from bot.telegram import pre_checkout, star_news

log = structlog.get_logger()

RawUpdate = dict[str, Any]
BotFor = Callable[[OwnBot | None], Bot]


WANTED = [
    "callback_query",
    "chat_join_request",
    "chat_member",
    "managed_bot",
    "message",
    "my_chat_member",
    "pre_checkout_query",
    "subscription",
]


class Updates:
    """One bot's, on their way in."""

    def __init__(self, shared: Shared, creator_id: int, bot_id: int, cipher: Fernet, bot_for: BotFor) -> None:
        self.deaf_since: datetime | None = None
        self._shared = shared
        self._creator_id = creator_id
        self._bot_id = bot_id
        self._cipher = cipher
        self._bot_for = bot_for

    def note_deaf(self) -> None:
        self.deaf_since = self.deaf_since or self._shared.now()

    async def store(self, updates: Iterable[RawUpdate]) -> None:
        sealed = [
            inbox.Update(f"{self._bot_id}:{update['update_id']}", subject, self._sealed(update))
            for update in updates
            if (subject := _subject(update))
        ]
        await inbox.store(self._shared, self._creator_id, sealed)

    async def answer_at_once(self, update: RawUpdate) -> None:
        if query := update.get("pre_checkout_query"):
            await pre_checkout.answer(self._shared, self._bot_for, self._creator_id, query)

    def _sealed(self, update: RawUpdate) -> str:
        return self._cipher.encrypt(json.dumps([self._bot_id, update]).encode()).decode()


def reader(dispatcher: Dispatcher, cipher: Fernet, bot_for: BotFor) -> Reader:
    async def read(host: Services, body: str) -> None:
        bot = bot_for(host.creator.bot)
        try:
            bot_id, raw = json.loads(cipher.decrypt(body))
            update = Update.model_validate(raw, context={"bot": bot})
        except (InvalidToken, ValidationError) as error:
            log.warning("dropped an update that cannot be read", why=type(error).__name__)
        else:
            is_current = bot_id == bot.id  # Otherwise it came to a bot that has since been replaced.
            if is_current and not await star_news.take(host, update):
                await dispatcher.feed_update(bot, update, host=host)

    return read


def _subject(update: RawUpdate) -> int | None:
    """Whom it is about, since one person's updates are handled in order. What is said in a group is never kept."""
    match update:
        case (
            {"message": {"chat": {"type": "private", "id": int(subject)}, "from": {}}}
            | {"callback_query": {"from": {"id": int(subject)}}}
            | {"chat_join_request": {"from": {"id": int(subject)}}}
            | {"my_chat_member": {"from": {"id": int(subject)}}}
            | {"subscription": {"user": {"id": int(subject)}}}
            | {"managed_bot": {"user": {"id": int(subject)}}}
            | {"chat_member": {"new_chat_member": {"user": {"id": int(subject)}}}}
        ):
            return subject
    return None
