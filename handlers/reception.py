"""Which creator an update is for. Its handler runs within that creator's walls, and can reach nothing of another's."""

import re
from contextlib import suppress
from typing import Any

from aiogram.enums import ChatType
from aiogram.exceptions import TelegramForbiddenError
from aiogram.types import CallbackQuery, ChatJoinRequest, ChatMemberUpdated, Message, TelegramObject, Update, User

from billing import creators
from billing.platform import reception, whose
from billing.selling import offers
from billing.services import Services
from handlers.buttons.account import ShowReceipts
from handlers.buttons.adopting import ClaimAdoptee
from handlers.buttons.members import ClaimGift
from handlers.buttons.memberships import AboutMembership, ChoosePlan, GiveReason
from handlers.buttons.offers import ShowOffer, ShowTerms
from handlers.buttons.platform import Join
from handlers.buttons.stars import PayInStars
from handlers.buttons.storefront import ClaimPurchase
from handlers.permissions import Handler
from handlers.screens import adoptees, enrolling, gifts, own_bot, rehearsal, team, web_purchases
from handlers.screens.screen import Voice
from handlers.start_links import payload_of
from locales import Words

_PREFIXES = "|".join(screens.LINK_PREFIX for screens in (adoptees, enrolling, gifts, rehearsal, team, web_purchases))
_NAME = re.compile(rf"(?:{_PREFIXES})?({offers.CODE})")
_ENROLLING = re.compile(r"/(?:start\s+)?sell\b", re.IGNORECASE)
_BUYERS_BUTTONS = (
    *(
        (kind, "code")
        for kind in (ShowOffer, ShowTerms, PayInStars, ShowReceipts, AboutMembership, ChoosePlan, GiveReason)
    ),
    *((kind, "token") for kind in (ClaimGift, ClaimAdoptee, ClaimPurchase)),
)
"""Only these lead to the creator that they name. Any other button counts for the presser's own team, or not at all."""


async def receive(handle: Handler, update: TelegramObject, data: dict[str, Any]) -> None:
    assert isinstance(update, Update)
    host: Services = data["host"]
    user: User = data["event_from_user"]
    named = await _named(host, update.event) if host.creator.is_house else None
    caller = await reception.place(host, user.id, named, as_a_buyer=not _enrols(update.event))
    async with creators.serving(host, caller.creator_id) as services:
        if named is None or services.bot_id == host.bot_id or payload_of(update.event).startswith(team.LINK_PREFIX):
            await handle(update, data | {"services": services, "caller": caller})
        elif update.message or update.callback_query:
            voice = Voice(Words(caller.chosen_language or user.language_code or ""), services.links)
            with suppress(TelegramForbiddenError):
                await own_bot.moved(voice, payload_of(update.event) or "status").send(data["bot"], user.id)


async def _named(house: Services, event: TelegramObject) -> int | None:
    match event:
        case ChatMemberUpdated(chat=chat) | ChatJoinRequest(chat=chat) if chat.type != ChatType.PRIVATE:
            return await whose.chat(chat.id) or house.creator.id
        case _ if _enrols(event):
            return house.creator.id
        case CallbackQuery(data=str(sent)) if name := _name_in(sent):
            return await whose.name(name)
        case _:
            found = _NAME.match(payload_of(event))
            return await whose.name(found[1]) if found else None


def _enrols(event: TelegramObject) -> bool:
    if isinstance(event, CallbackQuery):
        return (event.data or "").startswith(f"{Join.__prefix__}:")
    return isinstance(event, Message) and not event.forward_origin and bool(_ENROLLING.match(event.text or ""))


def _name_in(sent: str) -> str | None:
    for kind, field in _BUYERS_BUTTONS:
        with suppress(TypeError, ValueError):
            name: str | None = getattr(kind.unpack(sent), field)
            return name
    return None
