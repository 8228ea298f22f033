import pytest


@pytest.fixture
def ways():
    return "Both"


@pytest.fixture
async def link(link, creator, ways):
    """Chess Lab at €9 or ⭐500 a month."""
    await creator.takes_stars("500", ways)
    return link


@pytest.fixture
def buyer(buyer):
    buyer.user.stars = 5000
    return buyer


@pytest.fixture
async def subscriber(world, buyer, link):
    """Pays in Stars."""
    await buyer.joins_in_stars(link)
    assert buyer in world.channel
    return buyer


@pytest.fixture
def switches(world):
    return world.telegram.star_switches
