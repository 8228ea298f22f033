import asyncio
import gc
import shutil
from datetime import UTC, datetime

import pytest
from structlog.testing import capture_logs

from billing.records import database
from sandbox.world import World

START = datetime(2027, 3, 10, 12, tzinfo=UTC)


# aiogram's models are most of the heap, and walking them again and again is a third of a story's time.
gc.freeze()


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    async def migrate():
        async with database.opened(f"sqlite://{path}"):
            pass

    path = tmp_path_factory.mktemp("migrated") / "empty.sqlite3"
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        runner.run(migrate())
    return path


@pytest.fixture
def log():
    """What Doorkeep logged. Its handlers and worker survive their own bugs, so a traceback here fails the test."""
    with capture_logs() as lines:
        yield lines
    assert not [line for line in lines if line.get("exc_info")]


@pytest.fixture
def settings():
    return {}


@pytest.fixture
async def world(tmp_path, migrated, log, settings):
    url = f"sqlite://{shutil.copy(migrated, tmp_path)}?synchronous=OFF"
    async with World(tmp_path, start=START, **{"database_url": url, **settings}).running() as world:
        yield world
    put_off = [line for line in log if line["event"] == "work failed"]
    assert not put_off or had_trouble(world)


def had_trouble(world):
    statuses = {call.status for call in world.stripe.requests + world.telegram.calls}
    return (
        statuses & {0, 401, 429, 500, 502} or world.telegram.switches.stale_reads_after_ban or world.settings.smtp_url
    )


@pytest.fixture
def creator(world):
    return world.creator


@pytest.fixture
def policy():
    """None leaves the default."""


@pytest.fixture
async def link(world, creator, policy):
    """The link to Chess Lab, on sale at €9 a month."""
    await creator.connects(world.channel)
    link = await creator.sells("Chess Lab", world.channel)
    if policy:
        await creator.chooses_policy(policy)
    return link


@pytest.fixture
def buyer(world):
    return world.add_buyer("Ben")


@pytest.fixture
async def member(world, buyer, link):
    await buyer.joins(link)
    assert buyer in world.channel
    return buyer
