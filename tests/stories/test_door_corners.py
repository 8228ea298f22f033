"""The door while the bot lacks its rights, or a moderator has a hand on it."""

import pytest

from sandbox.world import days

pytestmark = pytest.mark.thorough


async def test_taking_a_chat_out_leaves_a_payer_alone(world, creator, buyer):
    group = world.telegram.add_chat("Lounge", owner=creator.user)
    await creator.connects(world.channel)
    await creator.connects(group)
    small = await creator.sells("Small", group)
    big = await creator.sells("Big", world.channel, group)
    await buyer.joins(small)
    await buyer.cancels()
    await buyer.joins(big)
    await world.pass_time(days(35))
    assert buyer in group
    await creator.says("/offers")
    await creator.presses("Big")
    await creator.presses("Change chats")
    await creator.presses("Lounge")
    await creator.presses("Done")
    await creator.presses("Save")
    assert buyer in group


async def test_payer_who_never_left_raises_no_admission_alert(world, creator, member):
    world.channel.demote_bot(by=creator.user)
    member.card.declines()
    await world.pass_to_renewal(plus=days(8))
    await member.replaces_card()
    assert member in world.channel
    assert not creator.told("could not let them into")


async def test_moderators_ban_after_a_refused_removal_is_not_lifted(world, creator, member):
    world.channel.demote_bot(by=creator.user)
    member.card.declines()
    await world.pass_to_renewal(plus=days(8))
    await member.replaces_card()
    await world.pass_time(days(2))
    world.channel.ban(member.user, by=creator.user)
    world.channel.set_bot_rights(by=creator.user)
    await world.settle()
    assert world.channel.status(member.user) == "kicked"


async def test_barred_member_is_not_asked_to_pay(world, creator, member):
    member.card.declines()
    await world.pass_to_renewal(plus=days(1))
    world.channel.ban(member.user, by=creator.user)
    await world.pass_time(days(31))
    assert len(member.told("€9.00 renewal")) == 1
    assert "A moderator has banned you" in member.last.text


async def test_member_added_by_hand_while_the_bot_was_demoted_is_still_removed(world, creator, buyer, link):
    await buyer.buys(link)
    world.channel.demote_bot(by=creator.user)
    await world.settle()
    world.channel.add(buyer.user)
    await buyer.cancels()
    await world.pass_time(days(33))
    world.channel.set_bot_rights(by=creator.user)
    await world.pass_time(days(30))
    assert buyer not in world.channel


async def test_lapsed_member_is_not_charged_while_the_bot_cannot_admit(world, creator, member):
    member.card.declines()
    await world.pass_to_renewal(plus=days(7.5))
    world.channel.remove_bot(by=creator.user)
    member.card.works()
    await world.pass_time(days(70))
    assert len(member.payments) == 1


async def test_member_in_grace_can_pay_although_the_bot_has_lost_another_of_the_chats(world, creator, buyer):
    group = world.telegram.add_chat("Lounge", owner=creator.user)
    await creator.connects(world.channel)
    await creator.connects(group)
    await buyer.joins(await creator.sells("Big", world.channel, group))
    buyer.user.leave(group)
    await world.settle()
    group.remove_bot(by=creator.user)
    buyer.card.declines("expired_card")
    await world.pass_to_renewal()

    assert await buyer.replaces_card()


async def test_chat_that_nothing_uses_can_be_forgotten(world, creator, link):
    world.channel.remove_bot(by=creator.user)
    await world.settle()
    assert "still has members or an offer" in (await creator.presses("Forget this chat")).answer

    await creator.presses("Close")
    await creator.presses("Forget this chat")
    await world.pass_time(days(1))

    assert not await creator.open_alerts()
