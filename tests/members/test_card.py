import pytest

from sandbox.world import days
from tests.members import members_acts as acts
from tests.members.members_acts import card_of, on_card, taps_twice

thorough = pytest.mark.thorough


async def test_refund_is_confirmed_first_made_once_and_only_by_an_owner(world, creator, member):
    assistant = world.add_buyer("Sam")
    await acts.hires(creator, assistant)
    await on_card(creator, member, "Refund")
    assert "Refund €9.00 to Ben" in creator.last.text
    assert "ends now, with no grace" in creator.last.text

    await card_of(assistant, member)
    assert "Refund" not in assistant.buttons
    forged = assistant.user.press_data(creator.last.buttons[0][0]["callback_data"])
    await world.settle()
    assert "Only an owner" in forged.answer
    assert not world.stripe.all("refund")

    await taps_twice(creator, "Yes, refund")

    assert [refund["amount"] for refund in world.stripe.all("refund")] == [900]
    assert member not in world.channel
    assert member.subscription["status"] == "canceled"
    assert "A refund was ordered. Maya did this." in creator.last.text
    assert "Refund" not in creator.buttons


@thorough
async def test_refund_of_an_old_payment_changes_nothing_else(world, creator, member):
    await world.pass_to_renewal(plus=days(1))

    await on_card(creator, member, "Refund", "10 Mar 2027")
    assert "their access does not change" in creator.last.text
    await creator.presses("Yes, refund")

    assert [refund["charge"] for refund in world.stripe.all("refund")] == [member.payments[0]["id"]]
    assert member in world.channel
    assert member.subscription["status"] == "active"


@thorough
async def test_refund_leaves_the_time_that_was_given(world, creator, member):
    await acts.gives_time(creator, member, "10 days")

    await on_card(creator, member, "Refund")
    assert "They stay until their other time runs out" in creator.last.text
    await creator.presses("Yes, refund")

    await world.pass_time(days(9))
    assert member in world.channel
    await world.pass_time(days(2))
    assert member not in world.channel


@thorough
async def test_time_is_given_once_and_puts_the_charge_off(world, creator, member):
    await on_card(creator, member, "Give more time")
    assert "one hour to one year" in await creator.says("2 years")
    assert "Give Ben 14 days more" in await creator.says("2 Weeks")

    await taps_twice(creator, "Give 14 days")

    assert "Paid until Sat 24 Apr 2027" in creator.last.text
    await world.pass_time(days(44))
    assert len(member.payments) == 1
    await world.pass_time(days(2))
    assert len(member.payments) == 2


@thorough
async def test_time_that_is_taken_back_brings_the_charge_back(world, creator, member):
    await acts.gives_time(creator, member, "20 days")

    await on_card(creator, member, "Take back")
    assert "its next charge comes that much sooner" in creator.last.text
    await creator.presses("Yes, take")

    await world.pass_time(days(32))
    assert len(member.payments) == 2
    assert member in world.channel


@thorough
async def test_lapsed_member_who_is_given_time_returns_and_still_owes(world, creator, member):
    member.card.declines()
    await world.pass_to_renewal(plus=days(8))

    await on_card(creator, member, "Give more time")
    assert "the renewal is still owed" in creator.last.text
    await creator.presses("Give 3 days")
    await member.opens_latest_invite()

    assert member in world.channel
    assert "They owe €9.00" in creator.last.text


@thorough
async def test_cancelling_at_period_end_keeps_the_paid_time(world, creator, member):
    await acts.cancels(creator, member, at_once=False)
    assert "It does not renew.\nYour team cancelled it." in creator.last.text
    await creator.presses("Cancel membership")
    assert creator.buttons == ["Cancel now and remove", "Back"]

    await world.pass_time(days(30))
    assert member in world.channel
    await world.pass_time(days(2))
    assert member not in world.channel
    assert len(member.payments) == 1


@thorough
async def test_old_confirmation_does_not_cancel_a_new_membership(world, creator, member, link):
    await on_card(creator, member, "Cancel membership")
    confirmation = creator.last.buttons[1][0]["callback_data"]
    await creator.presses("Cancel now")
    assert member not in world.channel
    assert not world.stripe.all("refund")

    await member.joins(link)
    creator.user.press_data(confirmation)
    await world.settle()

    assert member in world.channel


async def test_barred_member_stays_out_until_it_is_lifted(world, creator, member):
    gift = await acts.gift_link(creator)
    await on_card(creator, member, "Remove and ban")
    assert member in world.channel

    await taps_twice(creator, "Yes, remove")
    assert member not in world.channel
    assert creator.last.text.count("They were banned") == 1
    assert "Give more time" not in creator.buttons
    await member.opens(gift)
    assert "until that is lifted" in member.last.text

    await acts.lifts_ban(creator, member)
    await acts.claims(member, gift)
    await member.opens_latest_invite()
    assert member in world.channel


@thorough
async def test_moderators_ban_is_shown_and_lifted(world, creator, member):
    world.channel.ban(member.user, by=creator.user)
    await world.settle()
    assert "A moderator has banned them" in await card_of(creator, member)

    await acts.lifts_ban(creator, member)
    await member.opens_latest_invite()

    assert member in world.channel
    assert not member.subscription["cancel_at_period_end"]


@thorough
async def test_fresh_link_is_offered_only_to_someone_outside(world, creator, member):
    await card_of(creator, member)
    assert "Send a fresh link" not in creator.buttons
    member.user.leave(world.channel)
    await world.settle()
    invites = len(member.told("Here is your way"))

    await card_of(creator, member)
    await taps_twice(creator, "Send a fresh link")

    assert len(member.told("Here is your way")) == invites + 1
    await member.opens_latest_invite()
    assert member in world.channel
