import asyncio
import json
from asyncio.subprocess import PIPE
from datetime import UTC, datetime

import pytest
from dotenv import dotenv_values

from tests.process.operating import DOORKEEP, INHERITED, ServedWorld, run

pytestmark = pytest.mark.thorough


@pytest.fixture
async def served(tmp_path):
    async with ServedWorld(tmp_path).running() as world:
        world.stripe.on_request(lambda _: world.clock.move_to(datetime.now(UTC)))
        yield world


async def doctor(world, *arguments):
    """Standard error is mixed in, so a document that parses was all that was printed."""
    return await run(DOORKEEP, "doctor", *arguments, cwd=world.folder, env=world.environment)


async def test_before_and_beside_serve(served):
    status, output = await doctor(served)
    assert status == 1
    assert "Database: There is none in DATA_DIR yet." in output
    assert not (served.folder / "data").exists()

    await served.serve()
    status, output = await doctor(served, "--json")
    assert (status, json.loads(output)["ok"]) == (0, True), output
    assert {
        "check": "address",
        "status": "ok",
        "code": "address_right",
        "about": [],
        "message": f"{served.url} reaches this installation.",
        "fix": None,
    } in json.loads(output)["findings"]


async def test_platform_turned_on_by_hand_lacks_a_webhook_until_init_is_run(served):
    served.changes = {"PLATFORM": "invitation"}

    async def found():
        findings = json.loads((await doctor(served, "--json"))[1])["findings"]
        return {each["check"]: each["code"] for each in findings if each["check"].endswith("webhook")}

    assert await found() == {"webhook": "webhook_by_hand", "connect_webhook": "webhook_missing"}

    init = await asyncio.create_subprocess_exec(
        DOORKEEP, "init", cwd=served.folder, env=INHERITED | served.environment, stdin=PIPE, stdout=PIPE
    )
    await init.communicate(b"\n" * 5)
    served.changes["STRIPE_WEBHOOK_SECRET"] = dotenv_values(served.folder / ".env")["STRIPE_WEBHOOK_SECRET"]

    assert await found() == {"webhook": "webhook_right", "connect_webhook": "webhook_right"}


async def test_keys_of_two_modes_are_a_wrong_setting(served):
    served.changes = {"STRIPE_PUBLISHABLE_KEY": "pk_live_x"}

    status, output = await doctor(served, "--json")

    assert status == 2
    assert "both be test keys or both live keys" in json.loads(output.splitlines()[-1])["error"]
