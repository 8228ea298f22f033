"""Which of Stripe's events call for a look at a customer's subscriptions."""

from collections.abc import Collection
from datetime import datetime

from billing.adopting.values import Tie
from billing.ports import Event
from billing.records import walls
from billing.records.database import query
from billing.records.lookups import marks
from billing.work.lane_time import real

_ADOPTED = "SELECT stripe_price_id FROM plan WHERE adopted AND creator_id = $creator"
_UNTIED = "SELECT customer_id FROM adoptee WHERE tie <> $1 AND customer_id IN ({}) AND creator_id = $creator"
_LOOK = """
    INSERT INTO look (creator_id, customer_id, lane, due_at, wakes, failures) VALUES ($creator, $1, $2, $3, 0, 0)
    ON CONFLICT (customer_id, creator_id) DO UPDATE SET due_at = $3, wakes = look.wakes + 1
"""


async def notice(events: Collection[Event], now: datetime) -> None:
    """Call it in the transaction that stores them. In SQL, because it is on every webhook's path."""
    news = [event for event in events if event.customer_id and not event.heads_up]
    if not news or not (adopted := {row["stripe_price_id"] for row in await query(_ADOPTED)}):
        return
    untied = await query(_UNTIED.format(marks(len(news), after=1)), Tie.TIED.value, *(e.customer_id for e in news))
    buying = {event.customer_id for event in news if event.customer_id and adopted.intersection(event.price_ids)}
    for customer_id in sorted(buying | {row["customer_id"] for row in untied}):
        await look_at(customer_id, now)


def lane() -> str:
    """Scans and looks take turns, so an older read of Stripe never overwrites a newer one."""
    return f"adopting:{walls.creator_id()}"


async def look_at(customer_id: str, now: datetime) -> None:
    await query(_LOOK, customer_id, lane(), real(now))
