"""Dialog state in a real Redis."""

import pytest

from sandbox.world import World


@pytest.fixture
async def world(tmp_path, database_url, redis):
    async with World(tmp_path, database_url=database_url, redis_url=redis.url).running() as world:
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
