"""What a release stored opens whole in every later one. `make migration` keeps a sample of today's in formats/."""

import os
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from billing import creators
from billing.adopting.values import OwnPrice, Tally
from billing.figures.spreadsheet import Separator
from billing.memberships import intents, setups, store
from billing.records import migrating, walls
from billing.records.models import Adoption, Intent, Membership, Offer, Payment, Promo, Recovery
from billing.records.tables import children_first
from billing.records.values import from_json, to_columns, to_json
from billing.rules.actions import Outcome
from billing.rules.discounts import Discount
from billing.rules.policy import Policies, Policy
from bot import data
from bot.backups import restoring
from bot.keys import Keys
from bot.settings import DataSettings
from bot.spreadsheets import exporting
from tests.release.populating import BACKUP, DATABASE, SECRET_KEY, SETTINGS, keep, populate

FORMATS = Path(__file__).with_name("formats")
TODAYS = FORMATS / max(migrating.known())
VALUES = {
    (Offer, "policies"): Policies,
    (Promo, "discount"): Discount,
    (Recovery, "policy"): Policy,
    (Membership, "setup_choices"): setups.Asked,
    (Adoption, "prices"): list[OwnPrice],
    (Adoption, "tally"): Tally,
}
every_format = pytest.mark.parametrize("sample", sorted(FORMATS.glob("*")), ids=lambda path: path.name)


def test_todays_format_has_a_sample():
    assert TODAYS.is_dir(), "run: make migration"


@every_format
async def test_database_opens_whole(sample, tmp_path):
    await opens_whole(sample, tmp_path)


@every_format
async def test_daily_backup_restores_every_row(sample, tmp_path):
    await restoring.restore(settings_in(tmp_path), sample / BACKUP, datetime.now(UTC))

    stored, restored = cells_of(sample), cells_of(tmp_path)
    assert {row[:2] for row in stored if row[0] not in ("backuplog", "lease")} <= {row[:2] for row in restored}
    assert lost(stored, restored, "payment") == {}


@pytest.mark.thorough
@pytest.mark.parametrize("settings", [SETTINGS | {"database_url": None}])
async def test_a_sample_can_be_made_of_todays_format(world, tmp_path):
    await populate(world)
    await keep(world, sample := tmp_path / "sample")

    await opens_whole(sample, tmp_path / "opened")
    if os.environ.get("DOORKEEP_KEEP_FORMAT") and not TODAYS.exists():
        shutil.copytree(sample, TODAYS)


async def opens_whole(sample, folder):
    folder.mkdir(exist_ok=True)
    shutil.copy(sample / DATABASE, folder)
    async with data.opened(settings_in(folder)):
        with walls.lifted():
            rows = {(table._meta.db_table, row.id) for table in children_first() for row in await table.all()}
            payments = await Payment.filter(creator_id=await creators.house_id()).count()
            for (table, column), kind in VALUES.items():
                await values_read_back(table, column, kind)
        bots = [await reads_back(creator_id) for creator_id in await creators.all_ids()]
    exported = await exporting.write(settings_in(folder), folder, Separator.COMMA, replace=False)

    stored = cells_of(sample)
    assert lost(stored, cells_of(folder)) == {}
    assert {cell[:2] for cell in stored} <= rows
    assert exported[folder / "payments.csv"] >= payments > 0
    (bot,) = filter(None, bots)
    assert Keys(SECRET_KEY).cipher.decrypt(bot.sealed_token).startswith(f"{bot.id}:".encode())


async def values_read_back(table, column, kind):
    """A field of a JSON column that was renamed would be read as its default, and so be written back changed."""
    stored = [value for row in await table.all() if (value := getattr(row, column))]
    assert stored, f"the sample has no {column}"
    for value in stored:
        assert includes(to_json(from_json(kind, value)), value)


async def reads_back(creator_id):
    """The same for each membership's state and calls. Gives the creator's own bot."""
    with walls.within(creator_id):
        for membership in await Membership.all():
            state = to_columns(await store.load_state(membership), without="recovery")
            assert includes(state, {name: getattr(membership, name) for name in state})
            made = Intent.filter(membership=membership, outcome__not=Outcome.NOT_MADE).order_by("id")
            for attempt, intent in zip(await intents.attempts_of(membership), await made, strict=True):
                assert includes(to_json(attempt.action), intent.details)
        return (await creators.in_hand()).bot


def includes(today, stored):
    if isinstance(stored, dict):
        return all(name in today and includes(today[name], value) for name, value in stored.items())
    if isinstance(stored, list):
        return len(today) == len(stored) and all(map(includes, today, stored))
    return today == stored


def settings_in(folder):
    return DataSettings(_env_file=None, data_dir=folder, database_url=None, secret_key=SECRET_KEY)


def cells_of(folder):
    """By table, id and column. It reads the file, and knows nothing of today's models."""
    with closing(sqlite3.connect(f"file:{folder / DATABASE}?mode=ro", uri=True)) as database:
        database.row_factory = sqlite3.Row
        names = [row["name"] for row in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {
            (table, row["id"], column): value
            for table in set(names) - {"sqlite_sequence", "tortoise_migrations"}
            for row in database.execute(f'SELECT * FROM "{table}"')
            for column, value in dict(row).items()
        }


def lost(stored, today, table=None):
    return {cell: value for cell, value in stored.items() if table in (None, cell[0]) and today.get(cell, ...) != value}
