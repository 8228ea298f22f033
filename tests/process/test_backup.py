"""Backups, and starting again from one."""

import asyncio
import gzip
import json
import stat
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import pytest
from typer.testing import CliRunner

from billing.records import archive, database, dumping
from billing.records.archive import Batch, Header
from bot import cli, keys
from bot.backups import restoring, taking
from bot.errors import BadSettings
from bot.settings import DataSettings
from sandbox.world import days
from tests.process.load import Load, on_sale
from tests.process.operating import DOORKEEP, rows_of, run

NOW = datetime(2027, 3, 10, 12, tzinfo=UTC)
HEADER = Header(NOW, ["0001_initial"])
ROW = {
    "id": 7,
    "till_read": 0,
    **dict.fromkeys(["joined_at", "events_read_at"], NOW.isoformat()),
    **dict.fromkeys(["name", "bot_username", "sealed_token", "wallet_domain"], ""),
    **dict.fromkeys(["account_state", "account_state_told"], "none"),
    **dict.fromkeys(["suspended", "leaving", "token_revoked"], False),
}
CREATOR = Batch("creator", list(ROW), [list(ROW.values())])


def written(path, *batches, header=HEADER):
    with archive.writing(path, header) as write:
        for batch in batches:
            write(batch)
    return path


def contents(path):
    """The same for the same rows, whichever database wrote them."""

    def plain(value):
        return json.loads(value) if isinstance(value, str) and value.startswith(("{", "[")) else value

    batches = archive.batches_in(path)
    return {(b.table, row[0]): dict(zip(b.columns, map(plain, row), strict=True)) for b in batches for row in b.rows}


async def doorkeep(*arguments):
    with patch("bot.logs.start"):
        return await asyncio.to_thread(CliRunner().invoke, cli.app, arguments, catch_exceptions=False)


async def test_restored_installation_finds_newcomers_and_removes_nobody_unasked(
    world, creator, member, link, empty_url
):
    member.card.declines()
    await world.pass_to_renewal()
    made = await taking.take(world.settings, world.settings.data_dir, world.clock.now())
    cleo, dan = world.add_buyer("Cleo"), world.add_buyer("Dan")
    await cleo.joins(link)
    await world.stop()

    world.settings = world.settings.model_copy(update={"database_url": empty_url})
    await restoring.restore(world.settings, made.file, world.clock.now())
    await world.start()
    await dan.joins(link)
    await world.pass_time(days(20))

    assert "Chess Lab" in await cleo.says("/status")
    assert [(buyer in world.channel, len(buyer.payments)) for buyer in (member, cleo, dan)] == [(True, 1)] * 3
    assert creator.told("restored from a backup")
    assert stat.S_IMODE(made.file.stat().st_mode) == 0o600
    assert keys.secret_key(world.settings).encode() not in gzip.decompress(made.file.read_bytes())


@pytest.mark.thorough
async def test_every_value_survives_the_move(world, member, empty_url, tmp_path):
    member.card.declines()
    await world.pass_to_renewal(plus=days(20))
    await world.stop()
    before, moved = await taking.take(world.settings, tmp_path / "before", NOW), DataSettings(database_url=empty_url)

    with patch("billing.operations.restoring.hold_for_review"):
        await restoring.restore(moved, before.file, NOW)

    after = await taking.take(moved, tmp_path / "after", NOW)
    assert {"recovery", "intent", "seat", "notice"} <= set(before.rows)
    assert contents(after.file) == contents(before.file)


@pytest.mark.thorough
async def test_no_table_gives_an_id_twice_however_often_one_file_is_restored(tmp_path, empty_url):
    file, earlier = written(tmp_path / "backup", CREATOR), f"sqlite://{tmp_path}/earlier.sqlite3"
    await restoring.restore(DataSettings(database_url=earlier), file, NOW)
    await restoring.restore(DataSettings(database_url=empty_url), file, NOW + timedelta(minutes=1))

    first, second = await last_ids(earlier), await last_ids(empty_url)

    assert set(first) == set(second) > {"membership", "plan", "payment", "gift", "invitation", "alert", "hold"}
    assert all(10**9 < first[table] < second[table] - 50_000 < 10**13 for table in first)


async def last_ids(url):
    on_postgres = """
        SELECT replace(sequencename, '_id_seq', ''), nextval(quote_ident(sequencename)) - 1 FROM pg_sequences
    """
    async with database.opened(url):
        rows = await database.query("SELECT * FROM sqlite_sequence" if url.startswith("sqlite") else on_postgres)
    return {table: last for table, last in (row.values() for row in rows) if table != "tortoise_migrations"}


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda good: good[:-30], "cut short"),
        (lambda good: good[:-1], "cut short"),
        (lambda good: gzip.compress(gzip.decompress(good).removesuffix(b'"end"\n')), "cut short"),
        (lambda good: good[:-8] + bytes(4) + good[-4:], "damaged"),
        (lambda good: b"", "not a Doorkeep backup"),
        (lambda good: b"SQLite format 3\0", "not a Doorkeep backup"),
        (lambda good: gzip.compress(b'{"format": "another"}\n'), "not a Doorkeep backup"),
        (lambda good: gzip.compress(gzip.decompress(good).replace(b'"version": 1', b'"version": 2')), "newer"),
        (lambda good: gzip.compress(gzip.decompress(good).replace(b"0001_initial", b"9999_future")), "newer"),
    ],
)
async def test_bad_file_is_refused_with_its_cause(tmp_path, spoil, cause):
    path = written(tmp_path / "backup", CREATOR)
    path.write_bytes(spoil(path.read_bytes()))

    result = await doorkeep("restore", "backup", "--json")

    assert result.exit_code == 2
    assert cause in json.loads(result.stdout)["error"]
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.thorough
@pytest.mark.parametrize(
    "misfit", [Batch("unknown", ["id"], [[1]]), Batch("teammate", ["id", "creator_id", "person_id"], [[1, 7, 99]])]
)
async def test_restore_that_fails_halfway_leaves_no_row(tmp_path, empty_url, misfit):
    with pytest.raises(BadSettings, match=f"its table '{misfit.table}' does not fit"):
        await restoring.restore(
            DataSettings(database_url=empty_url), written(tmp_path / "backup", CREATOR, misfit), NOW
        )

    assert not await dumping.holds_data(database.engine_for(empty_url))


@pytest.mark.thorough
async def test_commands_replace_nothing(tmp_path):
    written(tmp_path / "old", CREATOR)
    assert "no Doorkeep database" in (await doorkeep("backup")).stderr
    assert "No such file" in (await doorkeep("restore", "missing")).stderr
    said = (await doorkeep("restore", "old")).stdout
    assert all(word in said for word in ("on hold", "gifts", "outside payments", "bans", "team", "erasures"))

    calls = [("restore", "old"), ("backup", "old"), ("backup", "missing/new"), ("backup", "missing/")]
    refusals = [await doorkeep(*call) for call in calls]

    assert [result.exit_code for result in refusals] == [2, 2, 2, 2]
    assert "There is no folder missing" in refusals[-1].stderr
    assert "already holds data" in refusals[0].stderr
    assert json.loads((await doorkeep("backup", "--json")).stdout)["rows"] == {"creator": 1}


@pytest.mark.thorough
async def test_backup_of_a_busy_process_restores_on_an_empty_machine(served, empty_url, tmp_path):
    await served.serve()
    ben = served.add_buyer("Ben")
    await ben.joins(await on_sale(served))
    async with Load(served).running() as load:
        await load.acknowledges(50)
        stored = set(load.acknowledged)
        status, output = await run(DOORKEEP, "backup", "--json", cwd=served.folder, env={})
    assert (status, load.refused) == (0, 0)
    file = tmp_path / json.loads(output)["file"]
    assert "is serving this database" in (await run(DOORKEEP, "restore", file, cwd=served.folder, env={}))[1]
    await served.stop()

    served.changes = {"DATABASE_URL": empty_url, "DATA_DIR": "elsewhere"}
    status, output = await run(DOORKEEP, "restore", file, "--json", cwd=served.folder, env=served.changes)
    assert (status, json.loads(output)["on_hold"]) == (0, True)
    assert stored <= {key for (key,) in await rows_of(empty_url, "SELECT key FROM inboxitem")}

    served.settings = served.settings.model_copy(update={"database_url": empty_url})
    await served.serve()
    assert "Chess Lab" in await ben.says("/status")
