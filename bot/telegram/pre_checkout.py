"""Telegram's question before it takes Stars. It waits ten seconds, so the question is never stored or queued."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from typing import Any

import structlog
from aiogram import Bot
from aiogram.types import PreCheckoutQuery

from billing import creators
from billing.errors import Denied
from billing.platform.values import OwnBot
from billing.ports import TryLater
from billing.roster import people
from billing.services import Services, Shared
from billing.stars import selling
from bot.telegram.client import REFUSALS
from locales import Words

PATIENCE_SECONDS = 6
log = structlog.get_logger()


async def answer(shared: Shared, bot_for: Callable[[OwnBot | None], Bot], creator_id: int, raw: dict[str, Any]) -> None:
    """One that gets no answer is cancelled, which costs the buyer nothing."""
    try:
        query = PreCheckoutQuery.model_validate(raw)
        async with creators.serving(shared, creator_id) as services:
            refusal = await _refusal(services, query)
            language = await people.chosen_language(query.from_user.id) if refusal else None
        why = Words(language or query.from_user.language_code or "").plain(refusal) if refusal else None
        with suppress(TryLater, *REFUSALS):
            await bot_for(services.creator.bot).answer_pre_checkout_query(query.id, why is None, why)
    except Exception:
        log.exception("a pre-checkout query went unanswered")


async def _refusal(services: Services, query: PreCheckoutQuery) -> Enum | str | None:
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            await selling.vet(services, query.invoice_payload, query.from_user.id, query.total_amount)
    except Denied as denied:
        return denied.why
    except (TryLater, TimeoutError):
        return "error.try_later"
    return None
