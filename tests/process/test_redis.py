"""Dialog state in a real Redis."""

import asyncio
import shutil

import pytest

from sandbox.loopback import reserve
from sandbox.world import World
from tests.process.operating import kill

pytestmark = pytest.mark.skipif(
    not shutil.which("redis-server"), reason="the Redis tests need redis-server, which is not on PATH"
)


class Redis:
    """It saves nothing, so it comes back empty."""

    def __init__(self):
        with reserve() as free:
            self.port = free.getsockname()[1]

    async def start(self):
        options = "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""
        self._server = await asyncio.create_subprocess_exec("redis-server", *options, stdout=asyncio.subprocess.PIPE)
        await self._server.stdout.readuntil(b"Ready to accept connections")

    async def stop(self):
        await kill(self._server)


@pytest.fixture
async def redis():
    redis = Redis()
    await redis.start()
    yield redis
    await redis.stop()


@pytest.fixture
async def world(tmp_path, redis):
    async with World(tmp_path, redis_url=f"redis://127.0.0.1:{redis.port}").running() as world:
        yield world


async def test_half_made_offer_survives_a_restart(world, creator):
    await creator.connects(world.channel)
    await creator.says("/newoffer")
    await creator.says("Chess Lab")

    await world.stop()
    await world.start()

    await creator.says("€9")
    await creator.presses("Monthly")
    await creator.presses("Save")
    assert [product["name"] for product in world.stripe.all("product")] == ["Chess Lab"]


async def test_outage_of_redis_stops_only_the_dialogs(world, redis, creator, buyer, link):
    await redis.stop()

    await buyer.joins(link)
    assert buyer in world.channel
    assert "try again" in await creator.says("/newoffer")

    await redis.start()
    assert "What is the offer called" in await creator.says("/newoffer")
