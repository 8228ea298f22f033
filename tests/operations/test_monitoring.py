import asyncio

import pytest
from aiohttp import web
from prometheus_client.parser import text_string_to_metric_families

from billing.operations import vitals
from billing.records.models import InboxItem, Intent, Notice, TimelineEntry
from bot.telegram.polling import poll
from sandbox.loopback import serving
from sandbox.world import days, hours
from tests.process.operating import until

TOKEN = "a-long-enough-token"


@pytest.fixture
def pinged():
    return asyncio.Event()


@pytest.fixture
async def settings(pinged):
    async def ping(_):
        pinged.set()
        return web.Response()

    app = web.Application()
    app.router.add_get("/ping", ping)
    async with serving(app) as url:
        yield {"metrics_token": TOKEN, "heartbeat_url": f"{url}/ping"}


async def get(world, path, **headers):
    async with world.http.get(world.url + path, headers=headers) as response:
        return response.status, await response.text()


async def figures(world):
    _, text = await get(world, "/metrics", Authorization=f"Bearer {TOKEN}")
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    return {(sample.name.removeprefix("doorkeep_"), *sample.labels.values()): sample.value for sample in samples}


async def test_health_fails_while_the_worker_is_stuck(world, buyer, pinged):
    await asyncio.wait_for(pinged.wait(), 30)
    buyer.user.send("/help")
    await world.telegram.deliver()
    assert (await get(world, "/healthz"))[0] == 200

    world.clock.move_to(world.clock.now() + hours(0.1))
    assert await get(world, "/healthz") == (503, '{"status": "the worker is stuck"}')
    stuck = await figures(world)
    assert stuck["inbox_age_seconds",] == stuck["due_lag_seconds",] == 360

    await world.settle()
    assert (await get(world, "/healthz"))[0] == 200


async def test_metrics_count_recoveries_alerts_and_errors_for_whoever_has_the_token(world, member):
    errors = (await figures(world))["api_errors_total", "stripe"]
    member.user.block()
    member.card.declines()
    world.stripe.faults.add("GET", "/v1/invoices")
    await world.pass_to_renewal(plus=hours(1))
    assert (await figures(world))["open_alerts",] == 1

    member.card.works()
    await world.pass_time(days(1))

    after = await figures(world)
    assert after["recoveries", "collector_retry", "recovered"] == 1
    assert after["api_errors_total", "stripe"] == errors + 1
    assert (await get(world, "/metrics"))[0] == (await get(world, "/metrics", Authorization="Bearer é"))[0] == 401


@pytest.mark.parametrize("settings", [{}])
async def test_metrics_are_off_by_default(world):
    assert (await get(world, "/metrics"))[0] == 404


async def test_finished_work_is_pruned_and_the_timeline_kept(world, member):
    async def counts():
        return [await model.all().count() for model in (InboxItem, Notice, Intent, TimelineEntry)]

    await member.cancels()
    assert all(await world.process.inside(counts()))

    await world.pass_time(days(180))

    *work, timeline = await world.process.inside(counts())
    assert (work, timeline > 0) == ([0, 0, 0], True)


async def test_health_fails_when_telegram_cannot_be_polled(world):
    doorkeep = world.process.doorkeep
    polling = asyncio.create_task(
        poll(doorkeep.fleet.shared, doorkeep.updates)
    )  # Telegram refuses while a webhook is set.
    await until(lambda: doorkeep.updates.deaf_since)
    polling.cancel()

    await world.pass_time(hours(0.1))

    assert await get(world, "/healthz") == (503, """{"status": "Telegram's updates are not coming in"}""")


async def test_health_fails_while_telegram_rejects_the_token(world, buyer):
    world.telegram.faults.add("sendMessage", status=401, times=None)
    buyer.user.send("/help")
    await world.settle()
    assert await get(world, "/healthz") == (503, """{"status": "Telegram rejects the bot's token"}""")

    world.telegram.faults.clear()
    await world.pass_time(hours(0.1))
    assert (await get(world, "/healthz"))[0] == 200


async def test_health_fails_when_the_heartbeat_is_not_written_although_nothing_is_due(world):
    await world.settle()
    world.clock.move_to(world.clock.now() + hours(0.06))
    assert await get(world, "/healthz") == (503, '{"status": "nothing is being written to the database"}')

    await world.settle()
    assert (await get(world, "/healthz"))[0] == 200


async def test_errors_are_still_counted_while_the_database_is_down(world, monkeypatch):
    async def refused():
        raise ConnectionRefusedError

    monkeypatch.setattr(vitals, "tally", refused)

    shown = await figures(world)
    assert ("api_errors_total", "stripe") in shown
    assert ("open_alerts",) not in shown
