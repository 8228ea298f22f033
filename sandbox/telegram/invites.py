"""Invite links and join requests."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from sandbox.telegram.accounts import Account
from sandbox.telegram.wire import Json, present

if TYPE_CHECKING:
    from sandbox.telegram.chats import Chat

LINK_PREFIX = "https://t.me/+"
SUBSCRIPTION_PERIOD = timedelta(days=30)


@dataclass(eq=False)
class InviteLink:
    code: str
    chat: Chat
    creator: Account
    creates_join_request: bool = False
    name: str = ""
    expire_date: int = 0
    member_limit: int = 0
    revoked: bool = False
    stars: int = 0
    """What Telegram itself charges for 30 days in the channel."""
    inside: set[int] = field(default_factory=set)
    """The member limit counts who is inside through this link now, not how often it was used."""

    @property
    def url(self) -> str:
        return LINK_PREFIX + self.code

    def works_at(self, now_unix: int) -> bool:
        expired = 0 < self.expire_date <= now_unix
        full = 0 < self.member_limit <= len(self.inside)
        return not (self.revoked or expired or full)

    def to_json(self, reader: Account) -> Json:
        return present(
            invite_link=self.url if reader is self.creator else f"{LINK_PREFIX}{self.code[:8]}…",
            creator=self.creator.to_json(),
            creates_join_request=self.creates_join_request,
            is_primary=False,
            is_revoked=self.revoked,
            name=self.name or None,
            expire_date=self.expire_date or None,
            member_limit=self.member_limit or None,
            subscription_period=int(SUBSCRIPTION_PERIOD.total_seconds()) if self.stars else None,
            subscription_price=self.stars or None,
        )


@dataclass
class JoinRequest:
    link: InviteLink
    at: datetime
    may_answer: Sequence[Account]
    """The bots that were told, or the one among them that has written to the person."""
