"""Real `doorkeep serve` processes that share PostgreSQL and Redis."""

import asyncio
import random
import signal

import pytest

from tests.process.cluster import Cluster
from tests.process.load import Load, get_in, on_sale, tries_to_pay
from tests.process.operating import DOORKEEP, run, until
from tests.servers import Postgres, on_postgres

pytestmark = pytest.mark.thorough
POLLING = {"TELEGRAM_MODE": "polling"}


@pytest.fixture
async def postgres():
    async with Postgres.running() as server:
        yield server


@pytest.fixture
async def cluster(tmp_path, postgres, redis):
    async with Cluster(tmp_path, postgres.url, redis.url).running() as cluster:
        yield cluster
    assert "hunter2" not in cluster.log


async def wait_out(cluster, leases):
    """Rather than sit through their two minutes."""
    expire = "UPDATE lease SET expires_at = now() WHERE token = ANY($1)"
    await on_postgres(cluster.settings.database, expire, [token for (token,) in leases])


async def test_three_processes_act_as_one(cluster):
    cluster.telegram.faults.add("setWebhook", retry_after=1, times=2)
    await cluster.serve(3)
    counted = [await cluster.rows(f"SELECT count(*) FROM {table}") for table in ("installation", "teammate", "outage")]
    assert counted == [[(1,)], [(1,)], [(0,)]]

    link, buyers = await on_sale(cluster), [cluster.add_buyer(f"Buyer {number}") for number in range(6)]
    cluster.stripe.webhooks.duplicate = cluster.stripe.webhooks.shuffle = True
    await asyncio.gather(*(buyer.joins(link) for buyer in buyers))
    assert [
        (buyer in cluster.channel, len(buyer.payments), len(buyer.told("Here is your way"))) for buyer in buyers
    ] == [(True, 1, 1)] * 6

    answers = {command: await buyers[0].says(command) for command in ("/help", "/terms", "/paysupport")}
    asked = random.Random(1).choices(list(answers), k=12)
    for command in asked:
        for buyer in buyers[:2]:
            buyer.user.send(command)
    await cluster.settle()
    for buyer in buyers[:2]:
        assert [message.text for message in buyer.user.received[-12:]] == [answers[command] for command in asked]

    status, output = await run(DOORKEEP, "serve", cwd=cluster.folder, env=cluster.environment | POLLING)
    assert (status, "every process needs TELEGRAM_MODE=webhook" in output) == (2, True)
    assert "/status" in await buyers[0].says("/help")

    assert cluster.answered_by == set(cluster.servers)
    for server in cluster.servers.values():
        server.send_signal(signal.SIGTERM)
    assert [await server.wait() for server in cluster.servers.values()] == [0, 0, 0]
    assert set(cluster.events) == {"serving", "stopping"}


async def test_survivor_finishes_what_killed_processes_acknowledged(cluster):
    await cluster.serve(3)
    link, buyers = await on_sale(cluster), [cluster.add_buyer(f"Buyer {number}") for number in range(6)]
    pages, leases = [await buyer.opens_checkout(link) for buyer in buyers], []

    async with asyncio.TaskGroup() as paying:
        async with Load(cluster).running() as load:
            for port, start in zip(list(cluster.servers)[:2], (0, 3), strict=True):
                for buyer, page in list(zip(buyers, pages, strict=True))[start : start + 3]:
                    paying.create_task(tries_to_pay(buyer, page))
                await load.acknowledges(random.randint(5, 60))
                await cluster.crash(port)
                leases += await cluster.rows("SELECT token FROM lease")
        await wait_out(cluster, leases)
    await cluster.settle()

    assert await load.lost() == []
    await get_in(buyers, link)
    assert [(buyer in cluster.channel, len(buyer.payments)) for buyer in buyers] == [(True, 1)] * 6


async def test_serve_outlives_restarts_of_postgresql_and_redis(cluster, postgres, redis):
    await cluster.serve()
    link, ben, cleo = await on_sale(cluster), cluster.add_buyer("Ben"), cluster.add_buyer("Cleo")

    async with Load(cluster).running() as load:
        for _ in range(3):
            await load.acknowledges(30)
            await postgres.stop()
            await load.refuses(30)
            async with cluster.http.get(f"{cluster.url}/healthz") as health:
                assert health.status >= 500
            await postgres.start()
    await wait_out(cluster, await cluster.rows("SELECT token FROM lease"))
    await ben.joins(link)
    await until(lambda: all(asker.user.received for asker in load.askers))
    assert await load.lost() == []

    await redis.stop()
    await cleo.joins(link)
    assert "try again" in await cluster.creator.says("/newoffer")
    await redis.start()
    assert "What is the offer called" in await cluster.creator.says("/newoffer")
    assert [(buyer in cluster.channel, len(buyer.payments)) for buyer in (ben, cleo)] == [(True, 1)] * 2

    status, output = await run(DOORKEEP, "serve", cwd=cluster.folder, env=cluster.environment | POLLING)
    assert (status, output.startswith("Another Doorkeep process")) == (2, True)
