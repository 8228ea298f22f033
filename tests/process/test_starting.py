"""Why `serve` will not start. The command turns each `BadSettings` into its message and exit status 2."""

import logging

import pytest
import structlog
from yarl import URL

from billing.ports import TryLater
from bot import logs
from bot.clock import SystemClock
from bot.errors import BadSettings
from bot.serving.process import serve
from bot.wiring import assembled
from sandbox.loopback import reserve


async def refusal(world, **changes):
    with pytest.raises(BadSettings) as raised:
        await serve(world.settings.model_copy(update={"port": world.port, **changes}))
    return str(raised.value)


async def test_rejected_token(served):
    assert (await refusal(served, bot_token="123:revoked")).startswith("BOT_TOKEN was rejected")


async def test_port_in_use(served):
    problem = await refusal(served, port=URL(served.telegram_url).port)

    assert problem.startswith("HOST and PORT")
    assert "already in use" in problem


async def test_live_keys_on_test_data(served):
    async with assembled(served.settings, SystemClock()):
        pass

    assert "is a live key, but the database holds test data" in await refusal(served, stripe_secret_key="sk_live_abc")


async def test_data_dir_that_is_a_file(served):
    served.settings.data_dir.touch()

    assert (await refusal(served)).startswith("DATA_DIR cannot be written to")


async def test_database_in_a_missing_folder(served):
    problem = await refusal(served, database_url=f"sqlite://{served.folder}/missing/db.sqlite3")

    assert problem.startswith("The database in DATABASE_URL cannot be opened")


async def test_emptied_key_file_is_not_used_as_a_key(served):
    served.settings.data_dir.mkdir()
    (served.settings.data_dir / "secret_key").touch()

    assert "holds no key" in await refusal(served)


@pytest.mark.parametrize("url", ["redis://:hunter2@127.0.0.1:{port}", "redis://127.0.0.1:hunter2"])
async def test_redis_that_is_not_there(served, url):
    with reserve() as closed:
        problem = await refusal(served, redis_url=url.format(port=closed.getsockname()[1]))

    assert problem.startswith("REDIS_URL")
    assert "hunter2" not in problem


@pytest.mark.parametrize("scheme", ["postgres", "postgresql"])
async def test_postgresql_that_is_not_there(served, scheme):
    with reserve() as closed:
        problem = await refusal(served, database_url=f"{scheme}://me:hunter2@127.0.0.1:{closed.getsockname()[1]}/db")

    assert problem.startswith("The database in DATABASE_URL cannot be opened")
    assert "hunter2" not in problem


async def test_silent_telegram_is_not_blamed_on_a_setting(served):
    served.telegram.faults.add("getMe", status=502)

    with pytest.raises(TryLater, match="Telegram gave no usable answer"):
        await serve(served.settings)


@pytest.mark.thorough
async def test_start_outlasts_another_process_setting_the_webhook(world, buyer):
    await world.stop()
    world.telegram.faults.add("setWebhook", status=409, description="Conflict: terminated by other setWebhook")

    await world.start()

    assert "/status" in await buyer.says("/help")
    assert [call.status for call in world.telegram.calls if call.method == "setWebhook"][-2:] == [409, 200]


def test_secret_in_a_library_traceback_is_kept_out_of_the_log(capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(structlog, "configure", lambda **_: None)
    logs.start(["123:token"], level="NOTSET")

    logging.getLogger("library").error("failed", exc_info=OSError("cannot reach /bot123:token/getMe"))

    assert "cannot reach /bot[secret]/getMe" in capsys.readouterr().err
