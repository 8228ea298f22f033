"""One real process on SQLite, killed and starved of disk."""

import asyncio
import random
import resource
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from tests.process.load import Load, get_in, on_sale, tries_to_pay
from tests.process.operating import DOORKEEP, kill, run, until

pytestmark = pytest.mark.thorough
KILLS = 4


@pytest.mark.parametrize("mode", ["polling", "webhook"])
async def test_kill_9_at_random_loses_nothing_acknowledged(served, mode):
    served.changes["TELEGRAM_MODE"] = mode
    await served.serve()
    link, load = await on_sale(served), Load(served)
    pairs = [[served.add_buyer("Ben"), served.add_buyer("Cleo")] for _ in range(KILLS)]
    pages = {buyer: await buyer.opens_checkout(link) for pair in pairs for buyer in pair}

    for pair in pairs:
        async with asyncio.TaskGroup() as paying:
            async with load.running():
                for buyer in pair:
                    paying.create_task(tries_to_pay(buyer, pages[buyer]))
                await load.acknowledges(random.randint(5, 80))
                await kill(served.server)
            await served.serve()
    await served.settle()

    assert await load.lost() == []
    await get_in(pages, link)
    assert [(buyer in served.channel, len(buyer.payments)) for buyer in pages] == [(True, 1)] * len(pages)
    assert served.sql("PRAGMA integrity_check") == [("ok",)]


async def test_second_process_on_one_sqlite_file_is_refused(served):
    await served.serve()

    status, output = await run(DOORKEEP, "serve", cwd=served.folder, env=served.environment)

    assert (status, "a SQLite file takes only one" in output) == (2, True)
    assert "/status" in await served.add_buyer("Ben").says("/help")


@pytest.fixture
def full_disk(served):
    """A small file system where one may be mounted, and otherwise a limit on the size of the process's files."""
    folder = served.settings.data_dir
    folder.mkdir()

    @contextmanager
    def filled():
        with pytest.raises(OSError, match="No space left"):
            (folder / "ballast").write_bytes(bytes(shutil.disk_usage(folder).total))
        yield
        (folder / "ballast").unlink()

    @contextmanager
    def limited():
        before = resource.prlimit(served.server.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(served.server.pid, resource.RLIMIT_FSIZE, (1, before[1]))
        yield
        resource.prlimit(served.server.pid, resource.RLIMIT_FSIZE, before)

    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", folder], capture_output=True).returncode:
        yield limited
    else:
        yield filled
        subprocess.run(["umount", "--lazy", folder], check=True)


async def test_full_disk_refuses_and_recovers_when_there_is_room(served, full_disk):
    await served.serve()
    link, ben = await on_sale(served), served.add_buyer("Ben")

    async with Load(served).running() as load:
        await load.acknowledges(20)
        with full_disk():
            await load.refuses(100)
            ben.user.send("/help")
            await load.refuses(100)
            assert served.telegram.pending
        await load.acknowledges(20)
    served.sql("DELETE FROM lease")  # Rather than sit through their two minutes.
    await until(lambda: all(asker.user.received for asker in [ben, *load.askers]))
    await ben.joins(link)

    assert await load.lost() == []
    assert (ben in served.channel, len(ben.payments)) == (True, 1)
    assert served.sql("PRAGMA integrity_check") == [("ok",)]
