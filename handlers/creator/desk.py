"""What every handler of a creator's team needs."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any

from aiogram.types import TelegramObject

from billing.errors import Denied, Why
from billing.memberships import managing
from billing.roster import directory
from billing.roster.directory import MemberCard
from billing.services import Services
from billing.views import PaymentView
from handlers.buttons.members import Topic
from handlers.permissions import Handler
from handlers.screens import member_card, timeline
from handlers.screens.confirmation import Confirmation
from handlers.screens.screen import Screen
from handlers.talk import Talk


class CardRefusal(StrEnum):
    OWNERS_ONLY = auto()
    MOOT = auto()
    CHANGED = auto()
    ONLY_AS_A_GIFT = auto()


@dataclass(frozen=True)
class Desk:
    """One of a creator's team, at work."""

    talk: Talk
    services: Services
    is_owner: bool

    async def card(self, membership_id: int) -> MemberCard:
        return await directory.card(self.services, membership_id)

    async def screen(self, membership_id: int, lead: str = "") -> Screen:
        card = await self.card(membership_id)
        events = await directory.events(membership_id, 0, timeline.LATEST + 1, timeline.NOISE)
        return member_card.card(self.talk.voice, card, events, self.services.now(), is_owner=self.is_owner, lead=lead)

    async def report(self, membership_id: int, key: str) -> None:
        await self.talk.show(await self.screen(membership_id, self.talk.words(key)))

    async def require(self, topic: Topic, card: MemberCard) -> None:
        if topic not in member_card.topics(card, self.services.now(), is_owner=self.is_owner):
            await self.talk.show(await self.screen(card.membership.id))
            raise Denied(CardRefusal.MOOT)

    async def require_unchanged(self, today: Confirmation, mark: str) -> None:
        """If what they agreed to is no longer what would follow, they are asked again."""
        if today.mark != mark:
            await self.talk.show(today)
            raise Denied(CardRefusal.CHANGED)

    def order(self, membership_id: int, key: str) -> managing.Order:
        return managing.Order(membership_id, self.talk.user_id, key)

    def payment(self, card: MemberCard, payment_id: int) -> PaymentView:
        """One that this person may take back."""
        payment = next((each for each in card.payments if each.id == payment_id), None)
        if payment is None:
            raise Denied(Why.NOT_FOUND)
        if member_card.was_collected(payment) and not self.is_owner:
            raise Denied(CardRefusal.OWNERS_ONLY)
        return payment


async def provide(handle: Handler, event: TelegramObject, data: dict[str, Any]) -> Any:
    return await handle(event, data | {"desk": Desk(data["talk"], data["services"], data["is_owner"])})
