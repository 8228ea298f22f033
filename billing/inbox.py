"""What Stripe and Telegram have told us: stored under a unique key before it is acknowledged, and handled later."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta

from billing.ports import Event
from billing.records.database import atomic, change
from billing.records.models import InboxItem, Installation, Membership
from billing.services import Services
from billing.work.due import wake

Reader = Callable[[str], Awaitable[None]]

STRIPE = "stripe"
OVERLAP = timedelta(minutes=10)
"""Events can be listed late, so each catch-up starts a little before the last one ended."""


@dataclass(frozen=True)
class Delivery:
    source: str
    key: str
    sender: str
    """One sender's deliveries are handled in order."""
    body: str | None


async def store(services: Services, deliveries: Iterable[Delivery]) -> None:
    now = services.now()
    items = [
        InboxItem(
            source=delivery.source,
            key=f"{delivery.source}:{delivery.key}",
            lane=f"{delivery.source}:{delivery.sender}",
            body=delivery.body,
            received_at=now,
            due_at=None if delivery.body is None else now,
        )
        for delivery in deliveries
    ]
    if items:
        await _insert(items)
        services.work_arrived.set()


def stripe_delivery(event: Event) -> Delivery:
    return Delivery(STRIPE, event.id, sender=event.customer_id or "", body=event.customer_id)


async def catch_up(services: Services) -> None:
    """Take in the events whose webhooks never arrived."""
    installation, now = await Installation.get(), services.now()
    events = services.collector.events_since(installation.events_read_at - OVERLAP)
    await store(services, [stripe_delivery(event) async for event in events])
    await change(installation, events_read_at=now)


def opener(readers: Mapping[str, Reader]) -> Callable[[Services, InboxItem], Awaitable[None]]:
    """The job that hands each item to its source's reader. Stripe's events are billing's own to read."""

    async def open_item(services: Services, item: InboxItem) -> None:
        if item.body is None:
            return
        if item.source == STRIPE:
            await wake(Membership.filter(stripe_customer_id=item.body), services.now())
        else:
            await readers[item.source](item.body)
        await change(item, body=None)

    return open_item


@atomic
async def _insert(items: list[InboxItem]) -> None:
    await InboxItem.bulk_create(items, ignore_conflicts=True, batch_size=500)
