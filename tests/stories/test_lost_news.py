"""News that never reaches Doorkeep, or reaches it late, keeps no payer out."""

from datetime import timedelta

import pytest

from sandbox.world import Card, days, hours
from tests.cases import quick_and_thorough

pytestmark = pytest.mark.parametrize("policy", ["Fixed"])


@pytest.mark.thorough
async def test_unheard_payment_for_another_offer_stops_the_removal(world, creator, member):
    other = await creator.sells("Chess Lab Plus", world.channel)
    member.card.declines()
    await world.pass_to_renewal(plus=hours(95.99))
    page = await member.opens_checkout(other)
    step = (await page.begin())["step"]
    await world.settle()

    world.stripe.webhooks.drop = True
    page.confirm(step, Card(world).number)
    await world.pass_time(hours(1))

    assert member in world.channel


@pytest.mark.thorough
async def test_request_made_while_the_bot_could_not_hear_it_is_approved(world, creator, buyer, link):
    await buyer.buys(link)
    world.channel.set_bot_rights(creator.user, invite=False)
    await buyer.opens_latest_invite()

    world.channel.set_bot_rights(creator.user)
    await world.settle()

    assert buyer in world.channel


@pytest.mark.thorough
async def test_request_that_expired_during_downtime_is_approved(world, member):
    member.user.leave(world.channel)
    await world.settle()
    await world.stop()
    await member.opens_latest_invite()
    await world.pass_time(days(2))

    await world.start()

    assert member in world.channel


@pytest.mark.parametrize("lag", quick_and_thorough(0, 60))
async def test_ban_that_lands_after_another_worker_saw_the_payment_is_lifted(world, creator, member, log, lag):
    async def freezes_until_the_lease_has_passed_on():
        world.stripe.browser.pay_hosted_invoice(member.invoice["id"], Card(world).number)
        world.clock.move_to(world.clock.now() + hours(0.1))
        await world.process.run_another_worker()

    member.card.declines()
    world.telegram.switches.stale_reads_after_ban = timedelta(seconds=lag)
    world.telegram.faults.before("banChatMember", freezes_until_the_lease_has_passed_on)

    await world.pass_to_renewal(plus=hours(98))
    await member.opens_latest_invite()

    assert member in world.channel
    assert len(member.told("Here is your way")) == 3  # On joining, from the other worker, and once unbanned.
    assert not await creator.open_alerts()
    (put_off,) = [line for line in log if line["event"] == "work failed"]
    assert "lease" in put_off["why"]
    log.remove(put_off)


async def test_ban_that_telegram_has_yet_to_show_is_lifted_by_a_payment(world, member):
    world.telegram.switches.stale_reads_after_ban = timedelta(minutes=1)
    member.card.declines()
    await world.pass_to_renewal(plus=hours(96) + timedelta(seconds=1))

    await member.replaces_card()
    await world.pass_time(timedelta(seconds=65))

    assert world.channel.status(member.user) == "left"
    assert len(member.told("Here is your way")) == 2


async def test_update_that_failed_is_not_overtaken(world, member):
    world.telegram.faults.add("sendMessage", status=500)
    world.telegram.faults.add("sendMessage", status=500)
    await member.says("/terms")
    await member.says("/status")

    await world.pass_time(hours(1))

    assert "Chess Lab · active" in member.last.text
    assert "Terms of membership" in member.user.received[-2].text


@pytest.mark.thorough
async def test_member_whose_subscription_was_dropped_and_voided_unseen_is_still_warned(world, member):
    world.stripe.switches.final_action, world.stripe.switches.retry_days = "cancel", (1,)
    member.card.declines()
    await world.stop()
    await world.pass_to_renewal(plus=days(2))
    world.stripe.dashboard.void(member.invoice["id"])

    await world.start()
    await world.pass_time(days(0.9))
    assert member in world.channel
    await world.pass_time(days(8))

    assert member.told("Last reminder")
    assert member not in world.channel
