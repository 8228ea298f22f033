"""Between a card and Stars, no day is lost."""

from datetime import UTC, datetime

import pytest

from sandbox.world import days, hours
from tests.members.members_acts import on_card
from tests.stars.steps import kept, renewing, stays_until


def period_end(buyer):
    return datetime.fromtimestamp(buyer.subscription["items"]["data"][0]["current_period_end"], UTC)


async def cancels_and_pays_in_stars(world, member, link):
    await member.opens(link)
    bills_button = member.last
    await (await member.opens_page("€9")).pay(member.card.number)
    await member.opens_latest_invite()
    await world.pass_time(days(10))
    await member.cancels()
    await member.presses("⭐", bills_button)
    assert "added after the time that you have" in member.last.text
    await member.pays_bill()


async def test_from_a_card_to_stars(world, buyer, link):
    await cancels_and_pays_in_stars(world, buyer, link)
    paid_by_card_until = period_end(buyer)
    await world.pass_time(days(31))
    assert (kept(buyer), len(buyer.payments)) == ([500, 500], 1)

    await buyer.cancels()

    await stays_until(world, buyer, paid_by_card_until + days(60))


@pytest.mark.thorough
async def test_stars_that_fail_ahead_of_the_paid_time_get_their_grace_after_it(world, buyer, link):
    await cancels_and_pays_in_stars(world, buyer, link)
    paid_until = period_end(buyer) + days(30)
    buyer.user.stars = 0
    await world.pass_time(days(31))
    assert "not renewed" in await buyer.says("/status")

    await stays_until(world, buyer, paid_until + days(7))


async def test_from_stars_to_a_card(world, subscriber):
    (in_stars,) = subscriber.user.subscriptions
    await world.pass_time(days(10))
    await subscriber.cancels()

    assert await (await subscriber.opens_page("Subscribe by card")).pay(subscriber.card.number)

    assert (period_end(subscriber), subscriber.payments) == (in_stars.until, [])
    await world.pass_time(days(25))
    assert (kept(subscriber), len(subscriber.payments)) == ([500], 1)
    assert subscriber in world.channel


@pytest.mark.thorough
async def test_failed_card_is_replaced_by_stars(world, buyer, link):
    await buyer.joins(link)
    buyer.card.declines()
    await world.pass_to_renewal(plus=hours(1))

    await buyer.pays_in_stars()
    buyer.card.works()
    await world.pass_time(days(20))

    assert (buyer.subscription["status"], buyer.invoice["status"]) == ("canceled", "void")
    assert (kept(buyer), len(buyer.payments)) == ([500], 1)
    assert buyer in world.channel


@pytest.mark.thorough
async def test_failed_stars_are_replaced_by_a_card(world, switches, subscriber):
    switches.renewal_retries = 5
    subscriber.user.stars = 0
    await world.pass_to_renewal(plus=hours(1))

    assert await (await subscriber.opens_page("Subscribe by card")).pay(subscriber.card.number)
    subscriber.user.stars = 500
    await world.pass_time(days(20))

    assert (kept(subscriber), renewing(subscriber), len(subscriber.payments)) == ([500], [False], 1)
    assert subscriber in world.channel


@pytest.mark.thorough
async def test_time_given_is_not_spent_on_days_that_stars_buy(world, creator, subscriber):
    start = world.clock.now()
    await on_card(creator, subscriber, "Give more time", "7 days")
    await world.pass_time(days(31))
    await subscriber.cancels()

    await stays_until(world, subscriber, start + days(67))
