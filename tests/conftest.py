import asyncio
import gc
import os
import re
import shutil
from contextlib import AsyncExitStack
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from aiogram.client.session.aiohttp import AiohttpSession
from structlog.testing import capture_logs

from billing.records import database
from sandbox.world import World
from tests.servers import Postgres, Redis, new_database

START = datetime(2027, 3, 10, 12, tzinfo=UTC)
POSTGRES = os.environ.get("DOORKEEP_TEST_POSTGRES")
"""The URL of a server whose user can create databases. With it, each story gets one there, and a Redis of its own."""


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


@pytest.fixture(scope="session")
def postgres_template():
    """A migrated database on the server that DOORKEEP_TEST_POSTGRES names, or else on one started for the purpose."""

    async def create():
        server = POSTGRES or (await stack.enter_async_context(Postgres.running())).url
        template = await stack.enter_async_context(new_database(server))
        async with database.opened(template):
            return server, template

    stack = AsyncExitStack()
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        try:
            yield runner.run(create())
        finally:
            runner.run(stack.aclose())


@pytest.fixture
async def postgres_url(postgres_template):
    server, template = postgres_template
    async with new_database(server, like=template) as url:
        yield url


@pytest.fixture
def sqlite_url(tmp_path, migrated):
    return f"sqlite://{shutil.copy(migrated, tmp_path)}?synchronous=OFF"


@pytest.fixture
def database_url(request):
    return request.getfixturevalue("postgres_url" if POSTGRES else "sqlite_url")


@pytest.fixture
async def redis():
    redis = Redis()
    await redis.start()
    yield redis
    await redis.stop()


@pytest.fixture
def redis_url(request):
    return request.getfixturevalue("redis").url if POSTGRES else None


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
def without_tls(monkeypatch):
    """The stand-ins have none, and aiogram spends 0.3 seconds on setting it up and waiting for it to shut down."""

    async def close(session):
        if session._session:
            await session._session.close()

    monkeypatch.setattr(AiohttpSession, "close", close)
    monkeypatch.setattr("aiogram.client.session.aiohttp.ssl", SimpleNamespace(create_default_context=lambda **_: True))


@pytest.fixture
async def world(tmp_path, database_url, redis_url, log, settings, without_tls):
    settings = {"database_url": database_url, "redis_url": redis_url, **settings}
    async with World(tmp_path, start=START, **settings).running() as world:
        yield world
    assert not [said for user in world.telegram.users for said in user.received if re.search(r"\bNone\b", said.text)]
    put_off = [line for line in log if line["event"] == "work failed"]
    assert not put_off or had_trouble(world)


def had_trouble(world):
    statuses = {call.status for call in world.stripe.requests + world.telegram.calls}
    return (
        statuses & {0, 401, 403, 429, 500, 502}
        or world.telegram.switches.stale_reads_after_ban
        or world.mail.turned_away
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
