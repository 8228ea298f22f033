"""What the records already hold about some rows, read for many at once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

from billing.importing.reading import Row
from billing.records.database import query
from billing.records.lookups import marks
from billing.records.models import Adoptee, Membership
from billing.urgency import urgency

T = TypeVar("T")
SLICE = 500
PAID_THROUGH = """COALESCE(m.paid_through, (
    SELECT max(period_end) FROM payment WHERE m.imported AND membership_id = m.id AND taken_back_at IS NULL
))"""
"""SQL for membership m. Until the worker has come to one that was imported, its date is only in its payment."""


@dataclass(frozen=True)
class Known:
    _memberships: dict[tuple[int, int], Membership]
    _adoptees: dict[tuple[str, int], list[Adoptee]]

    @classmethod
    async def about(cls, rows: Sequence[Row]) -> Self:
        with urgency(False):
            memberships = await _memberships([row.telegram_id for row in rows])
            return cls(memberships, await _adoptees([row.stripe_id for row in rows if row.subscribes]))

    def membership(self, row: Row, offer_id: int) -> Membership | None:
        return self._memberships.get((row.telegram_id, offer_id))

    def adoptees(self, row: Row, offer_id: int) -> list[Adoptee]:
        return self._adoptees.get((row.stripe_id, offer_id), [])


def slices(items: Sequence[T], size: int = SLICE) -> Iterator[tuple[Sequence[T], float]]:
    """Each with the share that is done once it is."""
    for start in range(0, len(items), size):
        yield items[start : start + size], min((start + size) / len(items), 1)


async def _memberships(telegram_ids: list[int]) -> dict[tuple[int, int], Membership]:
    """With only the columns that decide a row's fate, since loading the others would take most of the time."""
    sql = f"""
        SELECT who.telegram_id, m.person_id, m.offer_id, m.stripe_customer_id, m.adopted_id, m.basis, m.renews,
            m.resumable, m.followed, m.debit_pending, m.end_reason, {PAID_THROUGH} AS paid_through
        FROM person who JOIN membership m ON m.person_id = who.id
        WHERE who.telegram_id IN ({marks(len(telegram_ids))}) AND who.creator_id = $creator
    """
    rows = await query(sql, *telegram_ids)
    return {(row.pop("telegram_id"), row["offer_id"]): Membership._init_from_db(**row) for row in rows}


async def _adoptees(stripe_ids: list[str]) -> dict[tuple[str, int], list[Adoptee]]:
    found = defaultdict(list)
    for column in ("subscription_id", "customer_id") if stripe_ids else ():
        theirs = f"SELECT * FROM adoptee WHERE {column} IN ({marks(len(stripe_ids))}) AND creator_id = $creator"
        for row in await query(theirs, *stripe_ids):
            found[row[column], row["offer_id"]].append(Adoptee._init_from_db(**row))
    return found
