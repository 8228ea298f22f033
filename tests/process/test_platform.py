"""A platform in the real executable, polling."""

import json

import pytest

from sandbox.world import Shop
from tests.platform.conftest import joined
from tests.process.operating import DOORKEEP, ServedWorld, run, until

pytestmark = pytest.mark.thorough


async def opened_with_a_new_bot(creator):
    """Settling waits for no bot that has yet to be polled."""
    await creator.enrols()
    account, bot = await creator.opens_stripe_account(), await creator.brings_bot("Yoga")
    there, channel = creator.at(bot), creator.world.telegram.add_chat("Yoga Club", owner=creator.user)
    there.chat.send("/start")
    await until(lambda: there.chat.received)
    await there.connects(channel)
    return Shop(creator, account, bot, channel, await creator.sells("Yoga Club", channel))


async def test_bot_is_added_and_its_token_replaced_without_a_restart(tmp_path):
    async with ServedWorld(tmp_path, platform="anyone").running() as world:
        world.changes = {"PLATFORM": "anyone", "STRIPE_WEBHOOK_SECRET": ",".join(world.settings.stripe_webhook_secret)}
        await world.serve()
        yoga = await opened_with_a_new_bot(world.add_creator("Yuki"))
        member, first_token = await joined(yoga, world.add_buyer("Ben")), yoga.bot.token

        yoga.bot.revoke_token()
        await until(lambda: yoga.creator.told("Telegram rejects your bot's token"))
        member.chat.send("/status")
        yoga.creator.chat.send(yoga.bot.token)
        await until(lambda: "Cancel membership" in member.buttons)
        await joined(yoga, world.add_buyer("Cleo"))

        status, report = await run(DOORKEEP, "audit", "--json", cwd=tmp_path, env=world.environment)
        assert (status, json.loads(report)["findings"]) == (0, [])
        await world.terminate()
        assert await world.exit_status() == 0
        assert "Traceback" not in world.log
        assert not [token for token in (first_token, yoga.bot.token) if token.partition(":")[2] in world.log]
