"""The queue of what members should be told."""

from collections.abc import Iterable
from datetime import datetime

from billing.records import models
from billing.records.models import Membership
from billing.records.values import to_json
from billing.rules.notices import Notice, NoticeKind, replaces, still_true
from billing.rules.state import State


async def queue(membership: Membership, state: State, notices: Iterable[Notice], now: datetime) -> None:
    """Add these, and drop whatever is unsent and no longer true. Call it in the transaction that saves the state."""
    all_ever = models.Notice.filter(membership=membership)
    unsent = all_ever.filter(sent_at=None)
    await unsent.filter(kind__in=[kind for kind in NoticeKind if not still_true(kind, state)]).delete()
    for notice in notices:
        if notice.key and await all_ever.filter(kind=notice.kind, key=notice.key).exists():
            continue
        await unsent.filter(kind__in=list(replaces(notice.kind))).delete()
        await models.Notice.create(
            membership=membership,
            lane=membership.lane,
            kind=notice.kind,
            key=notice.key,
            card=to_json(notice.card),
            due_at=now,
        )
