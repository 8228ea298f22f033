"""What Stripe and Telegram have told us, stored under a unique key before it is acknowledged."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from billing import creators
from billing.adopting import noticing
from billing.memberships import clawbacks
from billing.memberships.store import suspect_clawback
from billing.platform import errands, whose
from billing.platform.values import AccountState, ErrandKind
from billing.ports import Event
from billing.records import walls
from billing.records.database import atomic, change, query
from billing.records.lookups import get, marks
from billing.records.models import InboxItem, Membership, Seat
from billing.rehearsal.conducting import note_webhooks
from billing.rules.seats import Wanted
from billing.rules.state import Standing
from billing.services import Services, Shared
from billing.work.due import hurry, wake
from billing.work.worker import FAILURES_BEFORE_ALERT

Reader = Callable[[Services, str], Awaitable[None]]

OVERLAP = timedelta(minutes=10)
"""Events can be listed late, so each catch-up starts a little before the last one ended."""
BATCH = 500
_EVENTS = "stripe:"
_INSERT = """
    INSERT INTO inboxitem (creator_id, received_at, wakes, failures, "key", lane, body, due_at) VALUES {}
    ON CONFLICT ("key") DO NOTHING RETURNING "key"
"""
_BRING_FORWARD = """
    UPDATE inboxitem SET due_at = $1 WHERE lane IN ({}) AND creator_id + 0 = $creator AND due_at > $1 AND failures = 0
"""
_EARLIER = """SELECT id FROM inboxitem
    WHERE lane = $1 AND creator_id + 0 = $creator AND id + 0 < $2 AND body IS NOT NULL AND failures < $3
"""
"""An update waits for an earlier one that has backed off, until that has failed often enough to raise an alert."""
_WAKE = """
    UPDATE membership SET due_at = $1, wakes = wakes + 1 WHERE creator_id + 0 = $creator AND id IN (
        SELECT id FROM membership WHERE stripe_customer_id IN ({0})
        UNION ALL SELECT membership_id FROM formercustomer WHERE customer_id IN ({0})
    )
    RETURNING stripe_customer_id, lane, standing
"""


@dataclass(frozen=True)
class Update:
    """Telegram's cannot be read again, so each is kept whole until it has been handled."""

    key: str
    sender_id: int
    """One person's updates are handled in order."""
    body: str


class _Row(NamedTuple):
    key: str
    lane: str
    body: str | None
    """A row that has one is due."""


async def store_updates(shared: Shared, creator_id: int, updates: Iterable[Update]) -> None:
    """For the creator whose bot they came to. The shared bot's are the house's."""
    if rows := [_Row(f"telegram:{u.key}", f"telegram:{creator_id}:{u.sender_id}", u.body) for u in updates]:
        with walls.within(creator_id):
            await _queue_up(rows, shared.now())
        shared.work_arrived.set()


async def store_webhooks(shared: Shared, events: Collection[Event]) -> None:
    """Each counts only in our mode, and within the walls of the creator whose account it comes from."""
    by_account = defaultdict(list)
    for event in events:
        if event.live == shared.platform.live:
            by_account[event.account].append(event)
    for account, theirs in by_account.items():
        if creator_id := await whose.account(shared, account):
            with walls.within(creator_id):
                await _store_events(shared, theirs)
                await note_webhooks(theirs, shared.now())


async def catch_up(services: Services) -> None:
    """Take in the events whose webhooks never arrived."""
    if services.creator.account_state not in (AccountState.READY, AccountState.RESTRICTED):
        return
    creator, now = await creators.row(), services.now()
    events = [event async for event in services.collector.events_since(creator.events_read_at - OVERLAP)]
    for start in range(0, len(events), BATCH):
        await _store_events(services, events[start : start + BATCH])
    if now - creator.events_read_at > clawbacks.EVENTS_LAST:
        await clawbacks.catch_up(services, creator.events_read_at - OVERLAP)
    await change(creator, events_read_at=now)


def opener(read_update: Reader) -> Callable[[Services, InboxItem], Awaitable[datetime | None]]:
    async def open_item(services: Services, item: InboxItem) -> datetime | None:
        if item.body is None:
            return None
        if earlier := await query(_EARLIER, item.lane, item.id, FAILURES_BEFORE_ALERT):
            return (await get(InboxItem, min(row["id"] for row in earlier))).due_at
        if not item.lane.startswith(_EVENTS):
            await read_update(services, item.body)
        elif customer_id := await services.collector.customer_of(item.body):
            await suspect_clawback(customer_id, item.body, services.now())
        await change(item, body=None)
        return None

    return open_item


@atomic
async def _queue_up(rows: list[_Row], now: datetime) -> None:
    """An earlier update that was stored by a machine whose clock is ahead must not come due after these."""
    await query(_BRING_FORWARD.format(marks(len(rows), after=1)), now, *(row.lane for row in rows))
    await _insert(rows, now)


async def _store_events(shared: Shared, events: Collection[Event]) -> None:
    """An event only says where to look, so storing it and making its membership due are one step."""
    for lane in sorted(await _note_events(events, shared.now())):
        hurry(shared, lane)
    shared.work_arrived.set()


@atomic
async def _note_events(events: Collection[Event], now: datetime) -> set[str]:
    """Gives the lanes of those who have paid and are waiting for something to come of it."""
    stored = await _insert([_Row(_key(e), f"{_EVENTS}{e.charge_id or ''}", e.charge_id) for e in events], now)
    if any(event.about_account and _key(event) in stored for event in events):
        await errands.send(ErrandKind.CHECK_ACCOUNT, now)
    new = [event for event in events if event.customer_id and _key(event) in stored]
    await noticing.notice(new, now)
    if renewing := [event.customer_id for event in new if event.heads_up]:
        await _check_still_wanted(await Membership.filter(stripe_customer_id__in=renewing, renews=True), now)
        await wake(Membership.filter(stripe_customer_id__in=renewing, renews=False), now)
    woken = await _wake_customers([event.customer_id for event in new if not event.heads_up], now)
    payers = {event.customer_id for event in new if event.payment}
    return {
        row["lane"]
        for row in woken
        if row["stripe_customer_id"] in payers and not Standing(row["standing"]).owes_nothing
    }


def _key(event: Event) -> str:
    return f"{_EVENTS}{event.id}"


async def _wake_customers(ids: list[str | None], now: datetime) -> list[dict[str, Any]]:
    return await query(_WAKE.format(marks(len(ids), after=1)), now, *ids) if ids else []


async def _check_still_wanted(memberships: list[Membership], now: datetime) -> None:
    """Telegram does not always report a moderator's ban, so look. Finding one wakes the membership."""
    await wake(Seat.filter(lane__in=[membership.lane for membership in memberships], wanted=Wanted.IN), now)
    await wake(Membership.filter(id__in=[membership.id for membership in memberships if membership.wish]), now)


@atomic
async def _insert(rows: list[_Row], now: datetime) -> set[str]:
    """Gives the keys that were new. In SQL, because a model for each row would cost more than the rest of a webhook."""
    values = [value for row in rows for value in (*row, now if row.body else None)]
    places = ", ".join(f"($creator, $1, 0, 0, {marks(4, after=1 + 4 * before)})" for before in range(len(rows)))
    return {row["key"] for row in await query(_INSERT.format(places), now, *values)}
