import pytest

from sandbox.world import storefront_of


@pytest.fixture
def settings():
    return {"mail": True}


@pytest.fixture
def shop(world, link):
    return storefront_of(world, link)


@pytest.fixture
def ann(world):
    return world.add_web_buyer("ann@example.com")


@pytest.fixture
async def bought(ann, shop):
    assert await ann.buys(shop)


@pytest.fixture
def world(world):
    """No placeholder is ever named to Telegram."""
    yield world
    named = [str(call.params.get(name)) for call in world.telegram.calls for name in ("user_id", "chat_id")]
    assert {each for each in named if each.startswith("-")} <= {str(chat.id) for chat in world.telegram.chats}
