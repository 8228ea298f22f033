"""Traffic that goes on whatever happens to Doorkeep, and remembers what was acknowledged."""

import asyncio
import itertools
import json
from contextlib import asynccontextmanager, suppress

import aiohttp
import stripe

from sandbox.world.pages import PageRefused
from tests.process.operating import until

_SERIALS = itertools.count()


class Load:
    def __init__(self, world):
        self.acknowledged = set()
        self.refused = 0
        self.askers = []
        self._world = world

    @asynccontextmanager
    async def running(self):
        over = asyncio.Event()

        async def repeat(step, pause):
            while not over.is_set():
                await step()
                await asyncio.sleep(pause)

        steps = [(self.post_event, 0.02)] * 4 + [(self.ask, 0.1), (self._world.deliver, 0.02)]
        async with asyncio.TaskGroup() as tasks:
            for step, pause in steps:
                tasks.create_task(repeat(step, pause))
            yield self
            over.set()

    async def acknowledges(self, more):
        enough = len(self.acknowledged) + more
        await until(lambda: len(self.acknowledged) >= enough)

    async def refuses(self, more):
        enough = self.refused + more
        await until(lambda: self.refused >= enough)

    async def post_event(self):
        """Stripe's list does not have it, so no catch-up can hide its loss."""
        event_id = f"evt_load{next(_SERIALS)}"
        subject = {"object": "invoice", "customer": "cus_load"}
        body = json.dumps({"object": "event", "id": event_id, "type": "invoice.paid", "data": {"object": subject}})
        secret = self._world.settings.stripe_webhook_secret[0]
        headers = {"Stripe-Signature": stripe.WebhookSignature.generate_signature_header(body, secret)}
        with suppress(aiohttp.ClientError):
            async with self._world.http.post(f"{self._world.url}/webhooks/stripe", data=body, headers=headers) as reply:
                if reply.ok:
                    return self.acknowledged.add(f"stripe:{event_id}")
        self.refused += 1
        return None

    async def ask(self):
        self.askers.append(self._world.add_buyer(f"Asker {len(self.askers)}"))
        self.askers[-1].user.send("/help")

    async def lost(self):
        """Events that were acknowledged and are not stored, and people who were never answered."""
        stored = {key for (key,) in await self._world.rows("SELECT key FROM inboxitem")}
        return [*(self.acknowledged - stored), *(asker for asker in self.askers if not asker.user.received)]


async def on_sale(world):
    await world.creator.connects(world.channel)
    return await world.creator.sells("Chess Lab", world.channel)


async def tries_to_pay(buyer, page):
    with suppress(aiohttp.ClientError, PageRefused):
        await page.pay(buyer.card.number)


async def get_in(buyers, link):
    """Whoever was not charged tries again, and everyone follows their invite."""
    for buyer in buyers:
        if not buyer.payments:
            await buyer.buys(link)
        await buyer.opens_latest_invite()
