"""The token, the way that updates come, and the chats."""

import asyncio
from collections.abc import Iterator, Mapping
from datetime import timedelta

from billing.doctor.findings import Sign, Symptom, gathered, sign
from billing.doctor.records import GuardedChat
from billing.ports import ChatInfo, Reason, Refused, TryLater
from bot.doctor.patient import Patient
from bot.doctor.public import host_of
from bot.telegram import webhook
from bot.telegram.client import TokenRejected
from bot.telegram.door import TelegramDoor

CHATS_AT_ONCE = 4
RECENT = timedelta(minutes=5)


async def token(patient: Patient) -> list[Sign]:
    try:
        return [sign(Symptom.TOKEN_WORKS, username=(await patient.bot.get_me()).username)]
    except TokenRejected:
        return [sign(Symptom.TOKEN_REJECTED)]


async def updates(patient: Patient) -> list[Sign]:
    info, settings = await patient.bot.get_webhook_info(), patient.settings
    wanted = webhook.url(settings, patient.bot.id if patient.tenant else None)
    if info.url and info.url != wanted:
        return [sign(Symptom.UPDATES_DIVERTED, host=host_of(info.url), mode=settings.telegram_mode)]
    if not wanted:
        return [sign(Symptom.POLLING)]
    if not info.url or "chat_member" not in (info.allowed_updates or ()):
        return [sign(Symptom.UPDATES_NOT_SET)]
    # Telegram goes on showing an error that is long over, and tries a waiting update again every two minutes.
    if info.pending_update_count and info.last_error_date and patient.clock.now() - info.last_error_date < RECENT:
        return [sign(Symptom.UPDATES_FAIL, why=info.last_error_message)]
    return [sign(Symptom.UPDATES_ARRIVE)]


async def chats(patient: Patient) -> list[Sign]:
    known, door, turns = patient.records.chats, TelegramDoor(patient.bot), asyncio.Semaphore(CHATS_AT_ONCE)
    if not known:
        return [sign(Symptom.NO_CHATS)]
    await patient.bot.get_me()  # If Telegram is silent, that is said once and not of each chat.

    async def examine(chat_id: int, chat: GuardedChat) -> list[tuple[Symptom, str]]:
        try:
            async with turns:
                info = await door.inspect(chat_id)
        except TryLater:
            return [(Symptom.CHATS_UNREAD, chat.title)]
        if isinstance(info, Refused):
            return [(Symptom.CHATS_UNREAD if info.reason is Reason.OTHER else Symptom.NOT_ADMIN, chat.title)]
        return [(symptom, info.title) for symptom in [*_wrong_with(chat, info, known)] or [Symptom.CHATS_GUARDED]]

    found = await asyncio.gather(*(examine(*each) for each in known.items()))
    return gathered(case for cases in found for case in cases)


def _wrong_with(chat: GuardedChat, info: ChatInfo, known: Mapping[int, GuardedChat]) -> Iterator[Symptom]:
    if not (info.can_invite or info.can_ban):
        yield Symptom.NOT_ADMIN
    elif not (info.can_invite and info.can_ban):
        yield Symptom.CANNOT_BAN if info.can_invite else Symptom.CANNOT_INVITE
    if info.is_public:
        yield Symptom.CHAT_PUBLIC
    if info.discussion_id is None:
        return
    if (group := known.get(info.discussion_id)) is None:
        yield Symptom.DISCUSSION_UNGUARDED
    elif chat.offers and not (group.offers and group.offers <= chat.offers):
        yield Symptom.DISCUSSION_SOLD_APART
