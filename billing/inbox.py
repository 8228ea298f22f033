"""What Stripe and Telegram have told us, stored under a unique key before it is acknowledged."""

from collections.abc import Awaitable, Callable, Collection, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from billing.ports import Event
from billing.records.database import atomic, change
from billing.records.models import InboxItem, Installation, Membership, Seat
from billing.rules.seats import Wanted
from billing.services import Services
from billing.work.due import wake

Reader = Callable[[str], Awaitable[None]]

OVERLAP = timedelta(minutes=10)
"""Events can be listed late, so each catch-up starts a little before the last one ended."""
BATCH = 500
_EVENTS = "stripe"


@dataclass(frozen=True)
class Update:
    """Telegram's cannot be read again, so each is kept whole until it has been handled."""

    key: str
    sender_id: int
    """One person's updates are handled in order."""
    body: str


async def store_updates(services: Services, updates: Iterable[Update]) -> None:
    now = services.now()
    items = [
        InboxItem(key=f"telegram:{u.key}", lane=f"telegram:{u.sender_id}", body=u.body, received_at=now, due_at=now)
        for u in updates
    ]
    if items:
        await _insert(items)
        services.work_arrived.set()


async def store_events(services: Services, events: Collection[Event]) -> None:
    """An event only says where to look, so storing it and making its membership due are one step."""
    if await _note_events({f"stripe:{event.id}": event for event in events}, services.now()):
        services.work_arrived.set()


async def catch_up(services: Services) -> None:
    """Take in the events whose webhooks never arrived."""
    installation, now = await Installation.get(), services.now()
    events = [event async for event in services.collector.events_since(installation.events_read_at - OVERLAP)]
    for start in range(0, len(events), BATCH):
        await store_events(services, events[start : start + BATCH])
    await change(installation, events_read_at=now)


def opener(read_update: Reader) -> Callable[[Services, InboxItem], Awaitable[None]]:
    async def open_item(services: Services, item: InboxItem) -> None:
        if item.body is None:
            return
        if item.lane != _EVENTS:
            await read_update(item.body)
        elif customer_id := await services.collector.customer_of(item.body):
            await wake(Membership.filter(stripe_customer_id=customer_id), services.now())
        await change(item, body=None)

    return open_item


@atomic
async def _note_events(events: dict[str, Event], now: datetime) -> bool:
    seen = {row["key"] for row in await InboxItem.filter(key__in=list(events)).values("key")}
    new = {key: event for key, event in events.items() if key not in seen}
    await _insert(
        [
            InboxItem(key=key, lane=_EVENTS, received_at=now, body=e.charge_id, due_at=now if e.charge_id else None)
            for key, e in new.items()
        ]
    )
    if changed := [event.customer_id for event in new.values() if event.customer_id and not event.heads_up]:
        await wake(Membership.filter(stripe_customer_id__in=changed), now)
    if renewing := [event.customer_id for event in new.values() if event.customer_id and event.heads_up]:
        await _check_still_wanted(await Membership.filter(stripe_customer_id__in=renewing, renews=True), now)
        await wake(Membership.filter(stripe_customer_id__in=renewing, renews=False), now)
    return bool(new)


async def _check_still_wanted(memberships: list[Membership], now: datetime) -> None:
    """Telegram does not always report a moderator's ban, so look. Finding one wakes the membership."""
    await wake(Seat.filter(lane__in=[membership.lane for membership in memberships], wanted=Wanted.IN), now)
    await wake(Membership.filter(id__in=[membership.id for membership in memberships if membership.wish]), now)


@atomic
async def _insert(items: list[InboxItem]) -> None:
    await InboxItem.bulk_create(items, ignore_conflicts=True, batch_size=BATCH)
