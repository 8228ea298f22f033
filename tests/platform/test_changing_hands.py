"""A chat or a bot that one creator has lost, and another has."""

import pytest

from sandbox.world import days, hours
from tests.platform.conftest import joined


async def test_owner_takes_their_chat_back_from_an_admin_they_have_dismissed(world, newcomer, buyer):
    manager, channel = world.add_creator("Max"), world.telegram.add_chat("Knots", owner=newcomer.user)
    channel.promote(manager.user)
    channel.set_bot_rights(newcomer.user)
    await manager.enrols()
    buyer.stripe = await manager.opens_stripe_account()
    await manager.connects(channel)
    link = await manager.sells("Knots", channel)
    await buyer.joins(link)
    await buyer.cancels()
    await newcomer.enrols()
    assert "already sells that chat" in await newcomer.connects(channel)

    channel.ban(manager.user, by=newcomer.user)
    assert "is connected" in await newcomer.connects(channel)

    assert "Nobody on your team runs Knots" in manager.last.text
    late = world.add_buyer("Cleo")
    await late.opens(link)
    assert not late.buttons
    await world.pass_time(days(32))
    assert buyer in channel


@pytest.fixture
async def taken(yoga, at_yoga, newcomer):
    await newcomer.enrols()
    assert "revoke its token" in await newcomer.says(yoga.bot.token)
    yoga.bot.revoke_token()
    await newcomer.says(yoga.bot.token)
    assert newcomer.told(f"You now sell through @{yoga.bot.username}")


@pytest.mark.thorough
async def test_bot_goes_to_whoever_has_its_working_token_and_can_be_won_back(world, yoga, at_yoga, taken):
    await world.pass_time(hours(1))
    assert "no membership" in await at_yoga.says("/status")
    assert "rejects your bot's token" in (await yoga.creator.open_alerts())[0].text
    await yoga.creator.says("/bot")
    assert yoga.creator.told("another creator, who has the new one")

    yoga.bot.revoke_token()
    await yoga.creator.says(yoga.bot.token)
    await yoga.creator.presses("Yes, use")

    assert "Yoga Club" in await at_yoga.says("/status")
    assert not await yoga.creator.open_alerts()
    await joined(yoga, world.add_buyer("Cleo"))


@pytest.mark.thorough
async def test_creator_whose_bot_was_taken_removes_nobody_until_they_choose_another(world, yoga, at_yoga, taken):
    yoga.channel.set_bot_rights(yoga.creator.user)
    at_yoga.card.declines()
    await world.pass_to_renewal(plus=days(10))
    assert at_yoga in yoga.channel

    await yoga.creator.says("/bot")
    await yoga.creator.presses("Go back to the shared bot", yoga.creator.told("who has the new one")[-1])
    await world.pass_time(days(9))

    assert at_yoga not in yoga.channel
