"""The door while the bot lacks its rights, or a moderator has a hand on it."""

from datetime import timedelta

import pytest

from sandbox.world import Card, days, hours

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


async def test_request_made_while_our_unban_goes_unanswered_is_approved(world, member):
    world.telegram.switches.repeated_requests_are_announced = False
    member.card.declines()
    await world.pass_to_renewal(plus=days(8))
    world.telegram.faults.add("unbanChatMember", status=500, after=True)
    world.telegram.faults.add("unbanChatMember", status=500)
    world.telegram.faults.add("unbanChatMember", status=500)
    await member.replaces_card()

    await member.opens_latest_invite()
    await world.pass_time(hours(1))

    assert member in world.channel


async def test_request_made_while_the_bot_was_deaf_is_approved_when_its_rights_return(world, creator, member):
    world.telegram.switches.repeated_requests_are_announced = False
    world.channel.ban(member.user, by=creator.user)
    await world.settle()
    world.telegram.switches.chat_member_updates = False
    world.channel.set_bot_rights(by=creator.user, invite=False)
    world.channel.unban(member.user, by=creator.user)
    await member.opens_latest_invite()

    world.channel.set_bot_rights(by=creator.user)
    await world.settle()

    assert member in world.channel


async def test_removal_that_the_creator_made_for_us_unannounced_is_undone_by_a_payment(world, creator, member):
    world.telegram.switches.chat_member_updates = False
    world.channel.set_bot_rights(by=creator.user, restrict=False)
    member.card.declines()
    await world.pass_to_renewal(plus=days(8))
    world.channel.ban(member.user, by=creator.user)

    world.stripe.browser.pay_hosted_invoice(member.invoice["id"], Card(world).number)
    await world.settle()
    world.channel.set_bot_rights(by=creator.user)
    await world.settle()
    await member.opens_latest_invite()

    assert member in world.channel


async def test_unanswered_ban_that_lands_after_the_member_has_paid_is_lifted(world, creator, member):
    world.telegram.switches.chat_member_updates = False
    member.card.declines()
    await world.pass_to_renewal(plus=days(6.9))
    world.telegram.faults.add("banChatMember", status=502)
    await world.pass_time(days(0.1) + timedelta(seconds=1))
    await member.replaces_card()
    assert member in world.channel

    world.channel.ban(member.user, by=creator.user)  # With no update, this is all that the bot can see of its own.
    await world.pass_time(hours(1))
    await member.opens_latest_invite()

    assert member in world.channel


async def test_stale_read_after_a_ban_is_not_taken_for_a_return(world, creator, member):
    world.telegram.switches.stale_reads_after_ban = timedelta(minutes=1)
    member.card.declines()
    await world.pass_to_renewal(plus=days(7) + timedelta(seconds=1))
    world.channel.set_bot_rights(by=creator.user, invite=False)
    world.stripe.browser.pay_hosted_invoice(member.invoice["id"], Card(world).number)
    await world.settle()

    await member.says("/status")
    await member.presses("Get a fresh link")
    await world.pass_time(timedelta(minutes=2))

    assert member not in world.channel
    assert creator.told("could not let them into")
    assert not creator.told("They are in")


async def test_moderators_ban_is_noticed_although_telegram_is_slow_to_show_it(world, creator, member):
    world.telegram.switches.stale_reads_after_ban = timedelta(minutes=1)
    world.channel.ban(member.user, by=creator.user)

    await world.pass_time(timedelta(minutes=15))

    assert creator.told("A moderator banned")


async def test_refused_removal_is_tried_again_only_a_few_times_a_day(world, creator, member):
    world.channel.set_bot_rights(by=creator.user, restrict=False)
    member.card.declines()
    await world.pass_to_renewal(plus=days(8))

    assert creator.told("I could not remove")
    assert 1 <= sum(call.method == "banChatMember" for call in world.telegram.calls) <= 10


@pytest.mark.parametrize("text", ["PARTICIPANT_ID_INVALID", "member not found", "user not found"])
async def test_buyer_whom_telegram_cannot_look_up_is_let_in(world, creator, buyer, link, text):
    world.telegram.faults.add("getChatMember", status=400, description=f"Bad Request: {text}", times=None)

    await buyer.joins(link)

    assert buyer in world.channel
    assert not await creator.open_alerts()


@pytest.mark.parametrize(("refusals", "status"), [(2, "kicked"), (None, "left")])
async def test_ban_of_someone_whom_telegram_cannot_look_up_is_tried_three_times(
    world, creator, buyer, link, log, refusals, status
):
    await buyer.buys(link)
    await buyer.cancels()
    world.telegram.faults.add("banChatMember", status=400, description="PARTICIPANT_ID_INVALID", times=refusals)

    await world.pass_to_renewal(plus=days(2))

    assert world.channel.status(buyer.user) == status
    assert sum(call.method == "banChatMember" for call in world.telegram.calls) == 3
    assert not await creator.open_alerts()
    log[:] = [line for line in log if line.get("why") != "PARTICIPANT_ID_INVALID"]


async def test_muted_member_can_leave_and_return_and_is_removed_like_any_other(world, creator, buyer):
    group = world.telegram.add_chat("Lounge", owner=creator.user, kind="supergroup")
    await creator.connects(group)
    await buyer.joins(await creator.sells("Lounge", group))
    group.mute(buyer.user, by=creator.user)
    await buyer.says("/status")
    assert "already in" in (await buyer.presses("fresh link")).answer

    buyer.user.leave(group)
    await buyer.presses("fresh link")
    assert len(buyer.told("Here is your way")) == 2
    await buyer.opens_latest_invite()
    assert (buyer in group, group.status(buyer.user)) == (True, "restricted")

    await buyer.cancels()
    await world.pass_to_renewal(plus=days(1))
    assert group.status(buyer.user) == "kicked"
    assert not await creator.open_alerts()


async def test_member_whom_telegram_could_not_find_for_a_while_is_removed_within_hours(world, member, log):
    await member.cancels()
    for method in ("getChatMember", "banChatMember"):
        world.telegram.faults.add(method, status=400, description="PARTICIPANT_ID_INVALID", times=None)
    await world.pass_to_renewal()
    assert member in world.channel

    world.telegram.faults.clear()
    await world.pass_time(hours(6))

    assert member not in world.channel
    log[:] = [line for line in log if line.get("why") != "PARTICIPANT_ID_INVALID"]
