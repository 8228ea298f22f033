"""Updates go into the inbox unparsed, so that one which aiogram cannot read holds up no other."""

import json
from collections.abc import Iterable
from datetime import datetime
from typing import Any

import structlog
from aiogram import Bot, Dispatcher
from aiogram.types import Update
from cryptography.fernet import Fernet, InvalidToken
from pydantic import ValidationError

from billing import inbox
from billing.services import Services

log = structlog.get_logger()

RawUpdate = dict[str, Any]


class Updates:
    def __init__(self, services: Services, bot: Bot, dispatcher: Dispatcher, cipher: Fernet) -> None:
        self.wanted = sorted(dispatcher.resolve_used_update_types())
        self.deaf_since: datetime | None = None
        self._services = services
        self._bot = bot
        self._dispatcher = dispatcher
        self._cipher = cipher

    def note_deaf(self) -> None:
        self.deaf_since = self.deaf_since or self._services.now()

    async def store(self, updates: Iterable[RawUpdate]) -> None:
        sealed = [
            inbox.Update(f"{self._bot.id}:{update['update_id']}", subject, self._sealed(update))
            for update in updates
            if (subject := _subject(update))
        ]
        await inbox.store_updates(self._services, sealed)

    async def read(self, body: str) -> None:
        try:
            update = Update.model_validate(json.loads(self._cipher.decrypt(body)), context={"bot": self._bot})
        except (InvalidToken, ValidationError) as error:
            log.warning("dropped an update that cannot be read", why=type(error).__name__)
        else:
            await self._dispatcher.feed_update(self._bot, update)

    def _sealed(self, update: RawUpdate) -> str:
        return self._cipher.encrypt(json.dumps(update).encode()).decode()


def _subject(update: RawUpdate) -> int | None:
    """Whom it is about, since one person's updates are handled in order. What is said in a group is never kept."""
    match update:
        case (
            {"message": {"chat": {"type": "private"}, "from": {"id": int(subject)}}}
            | {"callback_query": {"from": {"id": int(subject)}}}
            | {"chat_join_request": {"from": {"id": int(subject)}}}
            | {"my_chat_member": {"from": {"id": int(subject)}}}
            | {"chat_member": {"new_chat_member": {"user": {"id": int(subject)}}}}
        ):
            return subject
    return None
