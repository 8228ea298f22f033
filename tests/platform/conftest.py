import pytest

from sandbox.world import Shop


@pytest.fixture
def admission():
    return "anyone"


@pytest.fixture
def settings(admission):
    return {"platform": admission}


@pytest.fixture
def operator(world):
    return world.creator


@pytest.fixture
async def yoga(world):
    """Sells through a bot of its own."""
    return await Shop.opened(world.add_creator("Yuki", username="yuki"), "Yoga Club", own_bot=True, price="€20")


@pytest.fixture
async def jazz(world):
    """Sells through the shared bot."""
    return await Shop.opened(world.add_creator("Joao", username="joao"), "Jazz Notes", own_bot=False, price="€10")
