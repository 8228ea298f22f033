import pytest

from sandbox.world import Shop


@pytest.fixture
def admission():
    return "anyone"


@pytest.fixture
def settings(admission):
    return {"platform": admission}


@pytest.fixture
async def operator(world):
    await world.creator.says("/start")
    return world.creator


@pytest.fixture
def newcomer(world):
    return world.add_creator("Nora", username="nora")


@pytest.fixture
async def yoga(world):
    """Sells through a bot of its own."""
    return await Shop.opened(world.add_creator("Yuki", username="yuki"), "Yoga Club", own_bot=True, price="€20")


@pytest.fixture
async def jazz(world):
    """Sells through the shared bot."""
    return await Shop.opened(world.add_creator("Joao", username="joao"), "Jazz Notes", own_bot=False, price="€10")


@pytest.fixture
async def at_yoga(yoga, buyer):
    return await joined(yoga, buyer)


@pytest.fixture
async def at_jazz(jazz, buyer):
    return await joined(jazz, buyer)


async def joined(shop, buyer):
    member = shop.customer(buyer)
    await member.joins(shop.link)
    assert member in shop.channel
    return member
