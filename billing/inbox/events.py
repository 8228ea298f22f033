"""Stripe's events, by webhook or from its list."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any

from billing import creators
from billing.adopting import noticing
from billing.inbox import items
from billing.inbox.items import FROM_STRIPE, Item
from billing.memberships import clawbacks
from billing.platform import errands, whose
from billing.platform.values import AccountState, ErrandKind
from billing.ports import Event
from billing.records import walls
from billing.records.database import atomic, change, query
from billing.records.lookups import marks
from billing.records.models import Membership, Seat
from billing.rehearsal.conducting import note_webhooks
from billing.rules.seats import Wanted
from billing.rules.state import Standing
from billing.services import Services, Shared
from billing.work.due import hurry, wake

OVERLAP = timedelta(minutes=10)
"""Events can be listed late, so each catch-up starts a little before the last one ended."""
BATCH = 500
_WAKE = """
    UPDATE membership SET due_at = $1, wakes = wakes + 1 WHERE creator_id + 0 = $creator AND id IN (
        SELECT id FROM membership WHERE stripe_customer_id IN ({0})
        UNION ALL SELECT membership_id FROM formercustomer WHERE customer_id IN ({0})
    )
    RETURNING stripe_customer_id, lane, standing
"""


async def store_webhooks(shared: Shared, account: str, events: Collection[Event]) -> None:
    """Each counts only in our mode, and within the walls of the creator whose account they come from."""
    ours = [event for event in events if event.live == shared.platform.live]
    if ours and (creator_id := await whose.account(shared, account)):
        with walls.within(creator_id):
            await _store_events(shared, ours)
            await note_webhooks(ours, shared.now())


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


async def _store_events(shared: Shared, events: Collection[Event]) -> None:
    """An event only says where to look, so storing it and making its membership due are one step."""
    for lane in sorted(await _note_events(events, shared.now())):
        hurry(shared, lane)
    shared.work_arrived.set()


@atomic
async def _note_events(events: Collection[Event], now: datetime) -> set[str]:
    """Gives the lanes of those who have paid and are waiting for something to come of it."""
    stored = await items.insert([Item(_key(e), f"{FROM_STRIPE}{e.charge_id or ''}", e.charge_id) for e in events], now)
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
    return f"{FROM_STRIPE}{event.id}"


async def _wake_customers(ids: list[str | None], now: datetime) -> list[dict[str, Any]]:
    return await query(_WAKE.format(marks(len(ids), after=1)), now, *ids) if ids else []


async def _check_still_wanted(memberships: list[Membership], now: datetime) -> None:
    """Telegram does not always report a moderator's ban, so look. Finding one wakes the membership."""
    await wake(Seat.filter(lane__in=[membership.lane for membership in memberships], wanted=Wanted.IN), now)
    await wake(Membership.filter(id__in=[membership.id for membership in memberships if membership.wish]), now)
