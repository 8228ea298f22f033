"""What a member paid and when they had access: what a bank asks for in a dispute."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto

from billing.records.models import Cover, Membership, TimelineEntry
from billing.roster import timeline
from billing.rules.seats import Presence
from billing.showing import payment_views
from billing.views import PaymentView


class Access(StrEnum):
    INVITED = auto()
    ASKED_TO_JOIN = auto()
    INSIDE = auto()
    OUTSIDE = auto()
    BANNED = auto()


_IN_THE_TIMELINE = {
    "invited": Access.INVITED,
    "asked to join": Access.ASKED_TO_JOIN,
    timeline.seen(Presence.INSIDE): Access.INSIDE,
    timeline.seen(Presence.OUTSIDE): Access.OUTSIDE,
    timeline.seen(Presence.BANNED): Access.BANNED,
}


@dataclass(frozen=True)
class Move:
    at: datetime
    access: Access
    chat_title: str


History = tuple[PaymentView | Move, ...]
"""Oldest first."""


async def history_of(membership: Membership) -> History:
    chat_ids = [cover.chat_id for cover in await Cover.filter(offer_id=membership.offer_id)]
    entries = TimelineEntry.filter(
        chat_id__in=chat_ids, person_id=membership.person_id, what__in=list(_IN_THE_TIMELINE)
    )
    moves = [
        Move(entry.at, _IN_THE_TIMELINE[entry.what], entry.chat.title)
        for entry in await entries.order_by("id").select_related("chat")
        if entry.chat
    ]
    payments = [payment for payment in reversed(await payment_views(membership.id)) if payment.amount.amount_minor]
    both: History = (*payments, *moves)
    return tuple(sorted(both, key=lambda each: each.at if isinstance(each, Move) else each.paid_at))
