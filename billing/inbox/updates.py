"""Telegram's updates."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from billing.inbox import items
from billing.inbox.items import Item
from billing.records import walls
from billing.records.database import atomic, query
from billing.records.lookups import marks
from billing.services import Shared

_BRING_FORWARD = """
    UPDATE inboxitem SET due_at = $1 WHERE lane IN ({}) AND creator_id + 0 = $creator AND due_at > $1 AND failures = 0
"""


@dataclass(frozen=True)
class Update:
    """Telegram's cannot be read again, so each is kept whole until it has been handled."""

    key: str
    sender_id: int
    """One person's updates are handled in order."""
    body: str


async def store(shared: Shared, creator_id: int, updates: Iterable[Update]) -> None:
    """For the creator whose bot they came to. The shared bot's are the house's."""
    if rows := [Item(f"telegram:{u.key}", f"telegram:{creator_id}:{u.sender_id}", u.body) for u in updates]:
        with walls.within(creator_id):
            await _queue_up(rows, shared.now())
        shared.work_arrived.set()


@atomic
async def _queue_up(rows: list[Item], now: datetime) -> None:
    """An earlier update that was stored by a machine whose clock is ahead must not come due after these."""
    await query(_BRING_FORWARD.format(marks(len(rows), after=1)), now, *(row.lane for row in rows))
    await items.insert(rows, now)
