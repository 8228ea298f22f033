"""The daily backup, and starting again from one."""

import asyncio
import errno
import functools
import json
import os
import random
import sys
from pathlib import Path

import pytest

from billing.operations import backup_log
from billing.records.archive import BadBackup
from bot import keys
from bot.backups import daily, restoring, sealing, taking
from bot.backups.daily import DailyBackup
from bot.errors import BadSettings
from bot.settings import DataSettings
from sandbox.world import Creator, days, hours
from tests.cases import quick_and_thorough
from tests.process import operating
from tests.process.load import on_sale
from tests.process.operating import DOORKEEP, run, until

KEY = "a key that is long enough"


def backup_of(world, **changes):
    """As a process that has just started would make it."""
    doorkeep = world.process.doorkeep
    backup = DailyBackup(
        doorkeep.shared, doorkeep.links, doorkeep.fleet.shared, world.settings.model_copy(update=changes)
    )
    return lambda: world.process.inside(backup.make_if_due())


def documents(person):
    return [message.file for message in person.user.received if message.file]


def kept(world):
    return sorted(path.name for path in world.settings.backup_folder.iterdir())


async def last_backup_at(world):
    return await world.process.inside(backup_log.last_backup_at())


async def test_file_from_the_chat_and_the_key_are_enough_to_start_again(world, creator, member, empty_url, tmp_path):
    await backup_of(world)()
    (document,) = documents(creator)
    assert "only your SECRET_KEY opens it" in creator.last.text
    file, key = tmp_path / "saved from Telegram", keys.secret_key(world.settings)
    file.write_bytes(document.content)
    await world.stop()
    elsewhere = {"database_url": empty_url, "data_dir": tmp_path / "elsewhere"}

    for wrong, cause in [(None, "there is no key here"), (KEY, "SECRET_KEY is not the key that it was encrypted with")]:
        with pytest.raises(BadSettings, match=cause):
            await restoring.restore(DataSettings(secret_key=wrong, **elsewhere), file, world.clock.now())
    assert not elsewhere["data_dir"].exists()
    world.settings = world.settings.model_copy(update=elsewhere | {"secret_key": key})
    restored = await restoring.restore(world.settings, file, world.clock.now())
    await world.start()

    assert restored.file == file
    assert "Chess Lab" in await member.says("/status")


async def test_one_a_day_for_each_operator_however_many_processes_look(world, creator, link):
    partner, assistant = (Creator(world, world.telegram.add_user(name)) for name in ("Pat", "Asha"))
    await partner.says("/start")
    await creator.says("/team")
    await creator.presses("Invite an assistant")
    await assistant.opens((await creator.presses("Copy the link")).copied)
    operators = 42, creator.id, partner.id

    for wait in (hours(0), hours(2), hours(22)):
        await world.pass_time(wait)
        await asyncio.gather(*(backup_of(world, owner_ids=operators)() for _ in range(3)))

    names = [f"{world.telegram.bot_username}-test-2027-03-{day}.sealed" for day in (10, 11)]
    assert [[file.name for file in documents(each)] for each in (creator, partner, assistant)] == [names, names, []]
    assert (kept(world), await last_backup_at(world)) == (names, world.clock.now())
    assert not list(world.settings.data_dir.glob(".*"))


async def test_none_is_made_before_the_first_offer_or_when_it_is_off(world, creator):
    await backup_of(world)()
    await on_sale(world)
    await backup_of(world, daily_backup="off")()
    assert (documents(creator), await last_backup_at(world)) == ([], None)

    await taking.take(world.settings, world.settings.data_dir, world.clock.now())
    assert await last_backup_at(world) == world.clock.now()
    await backup_of(world)()
    assert len(documents(creator)) == 1


async def test_large_one_goes_to_the_folder_where_only_its_own_kind_is_pruned(world, creator, link, monkeypatch):
    monkeypatch.setattr(daily, "LARGEST_DOCUMENT", 100)
    series, folder = f"{world.telegram.bot_username}-test", world.settings.backup_folder
    earlier = [f"{series}-2027-02-{day:02}.sealed" for day in range(1, 21)]
    others = ["notes.txt", "other_bot-test-2020-01-01.sealed", f"{world.telegram.bot_username}-live-2020-01-01.sealed"]
    folder.mkdir()
    for name in earlier + others:
        (folder / name).touch()

    await backup_of(world)()

    assert kept(world) == sorted([*earlier[-13:], f"{series}-2027-03-10.sealed", *others])
    assert f"too large for Telegram, so I wrote it to {folder}/{series}-2027-03-10.sealed" in creator.last.text
    await world.pass_time(days(1))
    await backup_of(world, daily_backup="folder")()
    assert (len(creator.told("too large")), documents(creator)) == (1, [])
    assert f"{series}-2027-03-11.sealed" in kept(world)


def no_space(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize(
    "cause", quick_and_thorough("No space left on device", "Telegram gave no usable answer", "Not a directory")
)
async def test_failure_is_told_once_and_tried_again_each_hour(world, creator, link, monkeypatch, cause):
    Path("in the way").touch()
    in_folder = {"daily_backup": "folder", "backup_dir": Path("in the way/backups")}
    look = backup_of(world, **in_folder if cause == "Not a directory" else {})
    world.telegram.faults.add("sendDocument", status=502, times=None)
    with monkeypatch.context() as disk:
        if "space" in cause:
            disk.setattr(os, "fsync", no_space)
        for _ in range(2):
            await look()
            await world.pass_time(hours(1))

    (told,) = creator.told("Today's backup failed")
    assert (cause in told.text, await last_backup_at(world)) == (True, None)
    world.telegram.faults.clear()
    Path("in the way").unlink()
    await look()
    assert await last_backup_at(world) == world.clock.now()


@pytest.mark.thorough
async def test_folder_that_cannot_be_written_to_does_not_keep_it_from_telegram(world, creator, link):
    Path("in the way").touch()

    await backup_of(world, backup_dir=Path("in the way"))()

    assert (len(documents(creator)), creator.told("failed")) == (1, [])


def test_sealed_file_shows_nothing_and_damage_never_passes_for_a_wrong_key(monkeypatch):
    monkeypatch.setattr(sealing, "_CHUNK", 7)
    monkeypatch.setattr(sealing, "_derived", functools.cache(sealing._derived))
    plain, sealed, opened = Path("plain"), Path("sealed"), Path("opened")
    plain.write_bytes(contents := random.Random(1).randbytes(30))
    sealing.seal(plain, sealed, KEY)
    good = sealed.read_bytes()
    sealing.unseal(sealed, opened, KEY)
    assert (opened.read_bytes(), contents[:8] in good) == (contents, False)

    for place in range(len(good)):
        flipped = good[:place] + bytes([good[place] ^ 1]) + good[place + 1 :]
        for spoilt, cause in [(flipped, "damaged"), (good[:place], "cut short")]:
            sealed.write_bytes(spoilt)
            with pytest.raises(BadBackup, match=cause):
                sealing.unseal(sealed, opened, KEY)


@pytest.mark.thorough
async def test_serve_sends_it_and_the_command_restores_it(served, tmp_path, monkeypatch):
    impatient = tmp_path / "impatient"
    impatient.write_text(
        f"#!{sys.executable}\nimport bot.cli, bot.backups.daily as daily\ndaily.LOOK_SECONDS = 0.1\nbot.cli.main()\n"
    )
    impatient.chmod(0o700)
    await served.serve()
    await on_sale(served)
    await served.stop()
    monkeypatch.setattr(operating, "DOORKEEP", impatient)
    await served.serve()
    await until(lambda: "made the daily backup" in served.events)
    (document,), empty = documents(served.creator), tmp_path / "empty"
    empty.mkdir()
    (empty / document.name).write_bytes(document.content)

    key = {"SECRET_KEY": (tmp_path / "data/secret_key").read_text()}
    status, output = await run(DOORKEEP, "restore", document.name, "--json", cwd=empty, env=key)

    assert (status, json.loads(output)["rows"]["offer"]) == (0, 1)
