"""Delivery to webhook endpoints, and what browsers are served."""

from collections.abc import AsyncIterator
from dataclasses import dataclass, field

import aiohttp
import pytest
from aiohttp import web

from sandbox.loopback import serving
from tests.standins.stripe_shop import Shop, shop_fixture  # noqa: F401


@dataclass
class Receiver:
    url: str = ""
    secret: str = ""
    status: int = 200
    received: list[str] = field(default_factory=list)


@pytest.fixture
async def receiver(shop: Shop) -> AsyncIterator[Receiver]:
    receiver = Receiver()

    async def receive(request: web.Request) -> web.Response:
        event = shop.client().construct_event(
            await request.read(), request.headers["Stripe-Signature"], receiver.secret
        )
        receiver.received.append(event.id)
        return web.Response(status=receiver.status)

    app = web.Application()
    app.router.add_post("/", receive)
    async with serving(app) as receiver.url:
        receiver.secret = shop.standin.webhooks.add_endpoint(receiver.url)
        yield receiver


def emitted(shop: Shop) -> list[str]:
    return [event["id"] for event in shop.standin.all("event")]


async def test_signed_events_are_sent_only_when_asked(shop: Shop, receiver: Receiver) -> None:
    await shop.subscribe()
    assert (receiver.received, shop.standin.webhooks.pending) == ([], len(emitted(shop)))
    assert await shop.standin.webhooks.deliver() == len(emitted(shop))
    assert (receiver.received, shop.standin.webhooks.pending) == (emitted(shop), 0)


async def test_duplicated_and_shuffled(shop: Shop, receiver: Receiver) -> None:
    shop.standin.webhooks.duplicate = shop.standin.webhooks.shuffle = True
    await shop.subscribe()
    await shop.standin.webhooks.deliver()
    assert receiver.received != emitted(shop) * 2
    assert sorted(receiver.received) == sorted(emitted(shop) * 2)


async def test_dropped_events_can_still_be_listed(shop: Shop, receiver: Receiver) -> None:
    shop.standin.webhooks.drop = True
    await shop.api.customers.create_async()
    assert await shop.standin.webhooks.deliver() == 0
    assert [event.id for event in (await shop.api.events.list_async({"delivery_success": False})).data] == emitted(shop)


async def test_refused_event_waits_for_its_retry(shop: Shop, receiver: Receiver) -> None:
    receiver.status = 500
    await shop.api.customers.create_async()
    await shop.standin.webhooks.deliver()
    retry_at = shop.standin.next_due()
    assert shop.standin.webhooks.pending == 0 and retry_at is not None

    receiver.status = 200
    shop.move_to(retry_at)
    await shop.standin.webhooks.deliver()
    assert (receiver.received, shop.standin.next_due()) == (emitted(shop) * 2, None)


async def test_endpoint_made_through_the_api_gets_its_own_events(shop: Shop, receiver: Receiver) -> None:
    await shop.api.webhook_endpoints.delete_async(shop.latest("webhook_endpoint")["id"])
    created = await shop.api.webhook_endpoints.create_async({"url": receiver.url, "enabled_events": ["charge.failed"]})
    receiver.secret = created.secret
    await shop.api.webhook_endpoints.update_async(created.id, {"enabled_events": ["invoice.paid"]})
    assert ["secret" in each for each in (await shop.api.webhook_endpoints.list_async()).data] == [False]
    await shop.subscribe()
    await shop.standin.webhooks.deliver()
    assert receiver.received == [event["id"] for event in shop.events("invoice.paid")]


async def test_hosted_invoice_page_offers_payment_only_while_it_is_owed(shop: Shop) -> None:
    invoice = (await shop.checkout()).latest_invoice
    secret = invoice.confirmation_secret.client_secret
    async with aiohttp.request("GET", invoice.hosted_invoice_url) as response:
        assert secret in await response.text()
    await shop.api.invoices.void_invoice_async(invoice.id)
    async with aiohttp.request("GET", invoice.hosted_invoice_url) as response:
        assert secret not in await response.text()
