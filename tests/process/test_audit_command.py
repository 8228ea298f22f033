import json
import sqlite3
from contextlib import closing

import pytest

from tests.process.load import on_sale
from tests.process.operating import DOORKEEP, run

pytestmark = pytest.mark.thorough


async def doorkeep(world, *arguments):
    return await run(DOORKEEP, *arguments, cwd=world.folder, env=world.environment)


async def test_audit_in_the_wrong_folder_makes_no_database(served):
    status, output = await doorkeep(served, "audit")

    assert (status, output) == (2, "There is no Doorkeep database in DATA_DIR.\n")
    assert not list(served.folder.rglob("*.sqlite3"))


async def test_audit_works_beside_serve_and_names_a_locked_database(served):
    await served.serve()
    ben = served.add_buyer("Ben")
    await ben.joins(await on_sale(served))
    assert (await doorkeep(served, "audit"))[0] == 0

    ben.user.leave(served.channel)
    await served.settle()
    status, output = await doorkeep(served, "audit", "--fix", "--json")
    assert (status, [finding["problem"] for finding in json.loads(output)["findings"]]) == (1, ["pays_but_outside"])

    await served.stop()
    with closing(sqlite3.connect(served.folder / "data/doorkeep.sqlite3", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        status, output = await doorkeep(served, "audit", "--fix")
    assert status == 2
    assert "locked" in output
    assert "Traceback" not in output
