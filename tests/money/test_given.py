"""Gifts and outside payments, where they meet a subscription."""

from datetime import timedelta

import pytest

from sandbox.world import PageRefused, days
from tests.members.members_acts import bars, cancels, claims, gift_link, gives_time, lifts_ban, on_card, records_outside
from tests.money.test_plans import paid

thorough = pytest.mark.thorough


def in_days(world, count):
    return (world.clock.now() + days(count)).date()


@pytest.mark.parametrize(
    "final_action", ["past_due", *(pytest.param(each, marks=thorough) for each in ("pause", "unpaid"))]
)
async def test_gift_takes_the_place_of_an_unpaid_renewal(world, creator, member, final_action):
    world.stripe.switches.final_action, world.stripe.switches.retry_days = final_action, (1,)
    member.card.declines()
    await world.pass_to_renewal(plus=days(8))
    await claims(member, await gift_link(creator, "5 days"))
    await member.opens_latest_invite()
    member.card.works()

    await world.pass_time(days(4.9))
    assert (member in world.channel, paid(member)) == (True, [900])
    await world.pass_time(days(1))

    assert (member in world.channel, paid(member)) == (True, [900, 900])
    assert "open" not in {invoice["status"] for invoice in member.at_stripe("invoice")}


@thorough
async def test_gift_to_someone_whose_subscription_was_dropped_starts_no_other(world, creator, member):
    member.card.declines()
    await world.pass_to_renewal(plus=days(20))
    await claims(member, await gift_link(creator, "5 days"))
    member.card.works()

    await world.pass_time(days(40))

    assert paid(member) == [900]
    assert member not in world.channel


@thorough
async def test_time_given_in_the_hour_before_a_renewal_is_charged_puts_it_off(world, creator, member):
    await world.pass_to_renewal(plus=days(-0.02))
    await gives_time(creator, member, "7 days")

    await world.pass_time(days(6.9))
    assert paid(member) == [900]
    await world.pass_time(days(1))
    assert paid(member) == [900, 900]
    assert not member.told("failed")


@thorough
async def test_gift_for_good_cancels_the_subscription(world, creator, member):
    await claims(member, await gift_link(creator, None))

    await world.pass_time(days(70))

    assert (member in world.channel, paid(member)) == (True, [900])


@thorough
async def test_member_in_grace_who_then_pays_outside_is_never_charged_again(world, creator, member, link):
    member.card.declines()
    await world.pass_to_renewal(plus=days(1))
    old_notice = member.last
    await records_outside(creator, member, in_days(world, 20))
    member.card.works()
    seen = len(member.user.received)

    await world.pass_time(days(30))

    assert (member in world.channel, paid(member)) == (False, [900])
    assert not [
        button for said in member.user.received[seen:] for row in said.buttons for button in row if "web_app" in button
    ]
    with pytest.raises(PageRefused, match="pays_outside"):
        await member.opens_page("Pay now", old_notice)


@thorough
async def test_outside_member_who_has_ended_can_join_by_card(world, creator, buyer, link):
    await buyer.says("/start")
    await records_outside(creator, buyer, in_days(world, 5))
    await world.pass_time(days(40))

    await buyer.joins(link)
    await world.pass_time(days(32))

    assert (buyer in world.channel, paid(buyer)) == (True, [900, 900])


@thorough
async def test_member_cancelled_at_once_can_buy_again_and_is_not_taken_for_a_duplicate(world, creator, member, link):
    await cancels(creator, member, at_once=True)
    assert member not in world.channel

    await member.joins(link)
    await world.pass_time(days(32))

    assert (member in world.channel, paid(member)) == (True, [900, 900, 900])


@thorough
async def test_bar_during_grace_ends_the_retries_and_lifting_it_gives_nothing_back(world, creator, member):
    member.card.declines()
    await world.pass_to_renewal(plus=days(1))
    await bars(creator, member)
    member.card.works()
    await lifts_ban(creator, member)

    await world.pass_time(days(40))

    assert (member in world.channel, paid(member)) == (False, [900])
    assert member.invoice["status"] == "void"


@thorough
async def test_gift_taken_back_after_it_began_brings_the_charge_forward_and_removes_nobody(world, creator, member):
    await gives_time(creator, member, "20 days")
    await world.pass_time(days(41))

    await on_card(creator, member, "Take back", "Yes, take")
    await world.pass_time(days(9))

    assert (member in world.channel, paid(member)) == (True, [900, 900])
    assert member.told("has been taken back")
    assert not member.told("failed")


async def test_refused_change_waits_its_turn_though_the_time_that_it_asks_for_moves_on(world, creator, member):
    await gives_time(creator, member, "20 days")
    await world.pass_time(days(41))
    world.stripe.on_request(lambda _: world.clock.move_to(world.clock.now() + timedelta(milliseconds=100)))
    world.stripe.faults.add("POST", "^/v1/subscriptions/", status=429, times=20)

    await on_card(creator, member, "Take back", "Yes, take")

    assert 0 < sum(request.status == 429 for request in world.stripe.requests) < 5


@thorough
async def test_gift_after_cancelling_at_once_does_not_wait_for_the_days_that_were_taken(world, creator, member):
    await cancels(creator, member, at_once=True)
    await claims(member, await gift_link(creator, "5 days"))
    await member.opens_latest_invite()
    assert member in world.channel

    await world.pass_time(days(6))

    assert member not in world.channel
