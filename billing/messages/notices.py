"""The queue of what members should be told."""

from collections.abc import Collection, Iterable
from datetime import datetime

from billing.records import models
from billing.records.lookups import find
from billing.records.models import Membership
from billing.records.values import to_json
from billing.rules.notices import Notice, NoticeKind, covers, replaces, still_true
from billing.rules.state import State
from billing.work.lane_time import real


async def queue(membership: Membership, state: State, notices: Iterable[Notice], now: datetime) -> None:
    """Add these, and drop whatever is unsent and no longer true. Call it in the transaction that saves the state."""
    ever = await find(models.Notice, membership_id=membership.id)
    await _drop(ever, {row.kind for row in ever if not still_true(row.kind, state)})
    for notice in notices:
        if notice.key and any((row.kind, row.key) == (notice.kind, notice.key) for row in ever):
            continue
        if any(covers(row.kind, notice.kind) and not (row.sent_at or row.emailed_at) for row in ever):
            continue
        await _drop(ever, replaces(notice.kind))
        row = await models.Notice.create(
            membership=membership,
            lane=membership.lane,
            kind=notice.kind,
            key=notice.key,
            card=to_json(notice.card),
            due_at=real(now),
        )
        ever.append(row)


async def _drop(rows: list[models.Notice], kinds: Collection[NoticeKind]) -> None:
    for row in [row for row in rows if row.sent_at is None and row.kind in kinds]:
        await row.delete()
        rows.remove(row)
