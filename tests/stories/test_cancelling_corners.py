"""A cancellation stands, whatever is going on around it."""

import pytest

from sandbox.world import Card, Page, PageRefused, days, hours

pytestmark = pytest.mark.thorough


async def test_abandoned_resubscribe_does_not_undo_a_cancellation(world, member):
    member.card.declines()
    await world.pass_to_renewal(plus=days(14.5))
    member.card.is_slow()
    await member.pays_now()
    await member.says("/status")
    await member.presses("Stop trying")
    await member.presses("Yes, cancel")
    member.card.works()
    world.stripe.bank.settle(True)
    await world.settle()
    await member.says("/status")
    other = Card(world)
    other.declines("stolen_card")
    assert not await (await member.opens_page("Subscribe again")).pay(other.number)
    paid = len(member.payments)
    await world.pass_time(days(35))
    assert len(member.payments) == paid


async def test_change_card_does_not_undo_a_dashboard_cancellation(world, member):
    await member.says("/status")
    page = await member.opens_page("Change card")
    step = (await page.begin())["step"]
    world.stripe.dashboard.cancel(member.subscription["id"])
    await world.settle()
    page.confirm(step, Card(world).number)
    await world.pass_time(days(35))
    assert len(member.payments) == 1


async def test_renewal_billed_before_stripe_could_be_told_is_refunded(world, member):
    await world.pass_time(days(31) - hours(0.5))
    world.stripe.faults.add("GET", "/v1/", times=None)
    await member.cancels()
    await world.pass_time(hours(2))
    world.stripe.faults.clear()
    await world.pass_time(days(1))
    assert [payment["refunded"] for payment in member.payments] == [False, True]
    assert member not in world.channel


async def test_repair_link_cannot_start_a_subscription_after_a_cancellation(world, creator, member):
    member.user.block()
    member.card.declines()
    await world.pass_to_renewal()
    repair = (await creator.presses("Copy the link")).copied
    member.user.unblock()
    await world.settle()
    await member.cancels()
    with pytest.raises(PageRefused, match="used_link"):
        await Page(world, repair).open()


async def test_closed_offer_gives_no_dead_button(world, creator, member):
    await creator.presses("Close")
    await member.cancels()
    await world.pass_time(days(32))
    assert "has ended" in member.last.text
    assert not member.buttons
