"""Upgrades, with a second migration that exists only here."""

import asyncio
import importlib
import shutil
import sys
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

import pytest

from billing import creators
from billing.operations import installation
from billing.records import archive, migrating, migrations, walls
from billing.records.models import Person
from bot import data
from bot.backups import restoring, taking
from bot.errors import BadSettings
from bot.settings import DataSettings
from tests.process.operating import DOORKEEP, rows_of, run

pytestmark = pytest.mark.thorough

SECOND = """
from tortoise import fields, migrations

class Migration(migrations.Migration):
    dependencies = [("billing", "{last}")]
    operations = [migrations.AddField("Person", "nickname", fields.TextField(db_default="none"))]
"""


@pytest.fixture
def upgraded(tmp_path, monkeypatch):
    package = Path(shutil.copytree(migrations.__path__[0], tmp_path / "code/next_migrations"))
    (package / "9000_nickname.py").write_text(SECOND.format(last=max(migrating.known())))
    monkeypatch.syspath_prepend(package.parent)

    @contextmanager
    def upgraded():
        with patch.object(migrating, "migrations", importlib.import_module(package.name)):
            yield

    yield upgraded
    for name in [name for name in sys.modules if name.startswith(package.name)]:
        del sys.modules[name]


@pytest.fixture
async def old(empty_url):
    settings = DataSettings(database_url=empty_url)
    async with data.opened(settings):
        await installation.start(live=False, owner_ids=[], now=datetime.now(UTC))
        with walls.within(await creators.house_id()):
            await Person.create(telegram_id=1, name="Ben")
    return settings


async def start(settings):
    async with data.opened(settings):
        with walls.lifted():
            return [person.name for person in await Person.all()]


def snapshots(settings):
    return list(settings.data_dir.glob("*.backup"))


async def test_upgrade_runs_once_after_a_snapshot_that_undoes_it(old, upgraded):
    await start(old)
    assert snapshots(old) == []

    with upgraded():
        assert await asyncio.gather(*(start(old) for _ in range(3))) == [["Ben"]] * 3

    (snapshot,) = snapshots(old)
    assert await rows_of(old.database, "SELECT nickname FROM person") == [("none",)]
    assert "9000_nickname" not in archive.header_of(snapshot).migrations
    rolled_back = DataSettings(data_dir="rolled-back")
    await restoring.restore(rolled_back, snapshot, datetime.now(UTC))
    assert await start(rolled_back) == ["Ben"]


async def test_older_backup_is_taken_and_restored_by_newer_code(old, upgraded, tmp_path):
    new = DataSettings(data_dir="new")
    with upgraded():
        made = await taking.take(old, tmp_path, datetime.now(UTC))
        await restoring.restore(new, made.file, datetime.now(UTC))

    assert await rows_of(new.database, "SELECT name, nickname FROM person") == [("Ben", "none")]
    assert await start(old) == ["Ben"]


async def test_nothing_is_migrated_without_a_snapshot(old, upgraded):
    no_room = patch("os.fsync", side_effect=OSError(28, "No space left on device"))
    with upgraded(), no_room, pytest.raises(BadSettings, match=r"Nothing was migrated.*No space left"):
        await start(old)

    assert list(old.data_dir.iterdir()) == []
    assert await start(old) == ["Ben"]


async def test_database_newer_than_the_code_is_refused(old, upgraded, served):
    with upgraded():
        await start(old)

    environment = served.environment | {"DATABASE_URL": old.database}
    status, output = await run(DOORKEEP, "serve", cwd=served.folder, env=environment)

    assert status == 2
    assert "newer than this Doorkeep: it has had migration 9000_nickname" in output
