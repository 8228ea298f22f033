"""One creator's webhooks come in a flood, and another's payer is among them."""

import asyncio
import json

from yarl import URL

from benchmarks import sending


async def test_flood_gives_way_though_nobody_waits_and_holds_up_no_neighbour(world, at_yoga, at_jazz, monkeypatch):
    flooding, over = asyncio.Event(), asyncio.Event()

    async def pause(_):
        flooding.set()
        await over.wait()

    def copies(member, count):
        event = member.stripe.all("event")[0]
        return [json.dumps(event | {"id": f"{event['id']}{number}"}).encode() for number in range(count)]

    async def send(body):
        await sending.send(iter([body]), URL(world.url).port, world.settings.stripe_webhook_secret[-1], connections=1)

    monkeypatch.setattr(world.clock, "sleep", pause)
    flood = copies(at_yoga, 32)
    flood.insert(16, copies(at_jazz, 1)[0])
    async with asyncio.timeout(10), asyncio.TaskGroup() as tasks:
        sent = [tasks.create_task(send(body)) for body in flood]
        await flooding.wait()
        await sent[16]
        assert not all(each.done() for each in sent)
        over.set()
