"""A creator's own bot."""

from pathlib import Path

import pytest

from sandbox.world import days, hours
from tests.cases import quick_and_thorough
from tests.platform.conftest import joined


async def test_buyer_sees_only_the_creators_bot(world, yoga, at_yoga):
    at_yoga.card.declines()
    await world.pass_to_renewal(plus=days(9))
    await at_yoga.replaces_card()
    await at_yoga.opens_latest_invite()
    await at_yoga.says("/help")

    assert at_yoga in yoga.channel
    assert not at_yoga.user.received
    assert world.telegram.bot.username not in str([(said.text, said.buttons) for said in at_yoga.chat.received])
    assert "'status'" in str(at_yoga.chat.commands)
    assert "sell" not in str(at_yoga.chat.commands) + at_yoga.last.text


async def test_pasted_token_is_deleted_and_kept_only_sealed(world, log, yoga):
    secret = yoga.bot.token.partition(":")[2]
    await world.stop()

    assert secret not in str([said.text for said in yoga.creator.chat.messages])
    assert secret not in str(log)
    assert not [file for file in Path(world.settings.data_dir).glob("*.*") if secret.encode() in file.read_bytes()]


async def test_bot_made_with_telegrams_button(world, newcomer):
    world.telegram.bot.can_manage_bots = True
    await newcomer.enrols()
    await newcomer.says("/bot")

    bot = newcomer.chat.create_managed_bot("Knots", "knots_bot")
    await world.settle()
    assert newcomer.told("You now sell through @knots_bot")

    bot.revoke_token()
    await world.settle()
    assert "has its new token" in newcomer.last.text
    assert "no membership" in await world.add_buyer("Ben").at(bot).says("/status")


async def test_tokens_that_cannot_be_used(world, yoga, newcomer):
    await newcomer.enrols()
    await newcomer.says("/bot")

    assert "not a bot's token" in await newcomer.says("12345:abc")
    assert "does not accept" in await newcomer.says("123456789:" + "A" * 35)
    assert "shared bot's own" in await newcomer.says(world.telegram.token)
    assert "Another creator" in await newcomer.says(yoga.bot.token)
    bot = world.telegram.add_bot("Knots", owner=newcomer.user)
    await newcomer.says(f"Use this token to access the HTTP API:\n{bot.token}\nKeep your token secure")
    assert newcomer.told(f"You now sell through @{bot.username}")


async def test_revoked_token_holds_removals_until_there_is_a_new_one(world, yoga, jazz, at_yoga, at_jazz):
    at_yoga.card.declines()
    await world.pass_to_renewal(plus=days(6.5))

    yoga.bot.revoke_token()
    await world.pass_time(days(1))
    assert len(yoga.creator.told("Telegram rejects your bot's token")) >= 1
    assert (at_yoga in yoga.channel, at_jazz in jazz.channel) == (True, False)

    assert "has its new token" in await yoga.creator.says(yoga.bot.token)
    assert "Yoga Club" in await at_yoga.says("/status")
    assert not await yoga.creator.open_alerts()
    await world.pass_time(days(2))
    assert at_yoga not in yoga.channel


@pytest.mark.thorough
async def test_revoked_token_is_noticed_in_a_quiet_shop(world, yoga):
    yoga.bot.revoke_token()

    await world.pass_time(hours(2))

    assert "Telegram rejects your bot's token" in yoga.creator.last.text


@pytest.mark.thorough
async def test_own_bot_answers_after_a_restart(world, yoga, buyer):
    await world.stop()
    await world.start()

    await joined(yoga, buyer)


@pytest.mark.parametrize("fault", quick_and_thorough({"retry_after": 3600}, {"status": 502}))
async def test_one_failing_bot_stops_no_other(world, yoga, jazz, at_yoga, at_jazz, fault):
    await world.pass_time(days(30.5))
    world.telegram.faults.add("*", times=None, bot=yoga.bot, **fault)
    at_jazz.card.declines()

    await world.pass_to_renewal(plus=hours(1))

    assert at_jazz.told("not enough funds")
    await joined(jazz, world.add_buyer("Cleo"))


@pytest.mark.thorough
async def test_creator_with_members_moves_to_a_bot_of_their_own(world, jazz, at_jazz):
    bot = await jazz.creator.brings_bot("Jazz")
    await jazz.creator.presses("Yes, use")
    assert "has moved to a bot of its own" in at_jazz.last.text
    await at_jazz.presses("Open @")
    await jazz.creator.at(bot).connects(jazz.channel)
    moved = at_jazz.at(bot)
    assert "Jazz Notes" in moved.last.text

    late = jazz.customer(world.add_buyer("Cleo"))
    await late.opens(jazz.link)
    await late.presses("Open @")
    assert "Subscribe" in str(late.at(bot).buttons)

    moved.card.declines()
    await world.pass_to_renewal(plus=days(9))
    assert moved.told("not enough funds")
    assert moved not in jazz.channel
    assert not await jazz.creator.open_alerts()


@pytest.mark.thorough
async def test_creator_goes_back_to_the_shared_bot(world, yoga, buyer):
    await yoga.creator.says("/bot")
    await yoga.creator.presses("Go back to the shared bot")
    await yoga.creator.presses("Yes, use")
    await yoga.creator.connects(yoga.channel)
    member = buyer.at(world.telegram.bot)

    await member.joins(yoga.link.replace(yoga.bot.username, world.telegram.bot.username))

    assert member in yoga.channel
    assert not buyer.at(yoga.bot).chat.commands
