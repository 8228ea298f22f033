"""The executable. Starting it takes seconds, so each test asks a lot of it."""

import asyncio
import signal
import stat
import sys
from importlib.metadata import version

import pytest

from tests.process.operating import DOORKEEP, run, until


async def test_serve_sells_a_membership_stops_cleanly_and_remembers(served):
    creator, ben, key_file = served.creator, served.add_buyer("Ben"), served.folder / "data/secret_key"
    await served.serve()
    async with served.http.get(f"{served.url}/healthz") as health:
        assert (health.status, await health.json()) == (200, {"status": "ok"})

    await creator.connects(served.channel)
    await ben.joins(await creator.sells("Chess Lab", served.channel))
    assert ben in served.channel
    assert len(ben.payments) == 1

    key, heard, slow_answer = key_file.read_text(), len(ben.user.received), Delay()
    served.telegram.faults.before("sendMessage", slow_answer)
    ben.user.send("/help")
    await until(slow_answer.began.is_set)
    await served.terminate()
    slow_answer.over.set()
    assert await served.exit_status() == 0
    assert len(ben.user.received) == heard + 1

    ben.user.send("/status")
    await served.serve()
    await served.settle()
    assert len(ben.user.received) == heard + 2
    assert "Chess Lab" in ben.last.text
    assert key_file.read_text() == key
    assert stat.S_IMODE(key_file.stat().st_mode) == 0o600

    served.server.send_signal(signal.SIGINT)
    assert await served.exit_status() == 0
    assert "Traceback" not in served.log
    assert not [secret for secret in [key, *served.settings.secrets] if secret in served.log]


@pytest.mark.thorough
async def test_serve_takes_stars_by_polling(served):
    creator, ben = served.creator, served.add_buyer("Ben")
    ben.user.stars = 500
    await served.serve()
    await creator.connects(served.channel)
    link = await creator.sells("Chess Lab", served.channel)
    await creator.takes_stars()

    await ben.opens(link)
    await ben.pays_in_stars("⭐")
    await until(lambda: ben.told("Here is your way"))
    await ben.opens_latest_invite()

    assert (ben in served.channel, ben.user.stars) == (True, 0)
    assert "Traceback" not in served.log


@pytest.mark.thorough
async def test_serve_loses_no_update_whatever_goes_wrong(served):
    ben, slow_chore = served.add_buyer("Ben"), Delay()
    served.stripe.faults.before("GET", "/v1/events", slow_chore)
    served.telegram.faults.add("getUpdates", status=0)
    await served.serve()
    await until(slow_chore.began.is_set)

    served.telegram.inject({"message": {"chat": {"type": "private", "id": ben.id}, "from": {}, "date": "never"}})
    served.telegram.inject({"kind_from_the_future": []})
    assert "/status" in await ben.says("/help")
    assert "dropped an update that cannot be read" in served.events

    failures = served.events.count("polling failed")
    served.sql("CREATE TRIGGER full BEFORE INSERT ON inboxitem BEGIN SELECT RAISE(ABORT, 'the disk is full'); END")
    ben.user.send("/terms")
    await until(lambda: served.events.count("polling failed") >= failures + 2)
    assert (served.telegram.pending, len(ben.user.received)) == (1, 1)
    served.sql("DROP TRIGGER full")
    await served.settle()
    assert len(ben.user.received) == 2

    await served.terminate()
    slow_chore.over.set()
    assert await served.exit_status() == 0
    assert "CancelledError" not in served.log
    assert served.telegram.token not in served.log


@pytest.mark.thorough
async def test_corrupt_database_is_named_and_left_as_it_is(served):
    database = served.folder / "data/doorkeep.sqlite3"
    database.parent.mkdir()
    database.write_text("not a database " * 100)

    status, output = await run(DOORKEEP, "serve", cwd=served.folder, env=served.environment)

    assert (status, output) == (2, "The database in DATA_DIR cannot be opened: file is not a database.\n")
    assert database.read_text() == "not a database " * 100


async def test_every_wrong_setting_is_named_at_once(served):
    environment = served.environment | {"BOT_TOKEN": "", "STRIPE_SECRET_KEY": "hunter2", "PORT": "eighty"}

    status, output = await run(DOORKEEP, "serve", cwd=served.folder, env=environment)

    assert status == 2
    assert [line.split()[0] for line in output.splitlines()] == ["BOT_TOKEN", "STRIPE_SECRET_KEY", "PORT", "`doorkeep"]
    assert "hunter2" not in output


async def test_version(tmp_path):
    assert await run(DOORKEEP, "--version", cwd=tmp_path, env={}) == (0, f"doorkeep {version('doorkeep')}\n")


async def test_help_loads_neither_aiogram_nor_stripe(tmp_path):
    status, output = await run(sys.executable, "-X", "importtime", DOORKEEP, "--help", cwd=tmp_path, env={})

    imported = {line.rpartition("|")[2].strip() for line in output.splitlines()}
    assert status == 0
    assert imported & {"typer", "aiogram", "stripe"} == {"typer"}
    assert all(f"  {command} " in output for command in ("demo", "init", "serve", "backup", "restore"))


class Delay:
    """Keeps a call to a stand-in waiting until the test says that it is over."""

    def __init__(self):
        self.began, self.over = asyncio.Event(), asyncio.Event()

    async def __call__(self):
        self.began.set()
        await self.over.wait()
