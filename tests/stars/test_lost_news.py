"""Telegram's word about Stars is lost, its answers do not come, or our books go back in time."""

import pytest

from sandbox.world import days, hours
from tests.members.members_acts import bars, refunds
from tests.members.test_account import erases
from tests.operations.test_after_a_restore import back_up, lift, restore
from tests.stars.steps import kept, renewing, stays_until
from tests.stars.test_changing_ways import cancels_and_pays_in_stars, period_end

pytestmark = pytest.mark.thorough


@pytest.mark.parametrize("announced", [True, False])
async def test_member_who_resumes_unheard_keeps_what_they_paid_for(world, switches, subscriber, announced):
    switches.subscription_updates, switches.renewals_are_announced = False, announced
    await subscriber.cancels()
    subscriber.user.subscriptions[0].resume()
    await world.pass_time(days(30) - hours(0.1))
    await subscriber.says("/status")

    await world.pass_time(days(1))

    assert (kept(subscriber), renewing(subscriber)) == ([500, 500], [True])
    assert subscriber in world.channel


async def test_barred_member_who_resumes_unheard_is_refunded(world, creator, switches, subscriber):
    switches.subscription_updates = False
    await subscriber.cancels()
    await bars(creator, subscriber)
    subscriber.user.subscriptions[0].resume()

    await world.pass_time(days(31))

    assert (kept(subscriber), renewing(subscriber)) == ([500], [False])


async def test_cancellation_that_telegram_hears_too_late_refunds_the_renewal(world, subscriber):
    await world.pass_time(days(29.9))
    world.telegram.faults.add("editUserStarSubscription", times=None)
    await subscriber.cancels()
    await world.pass_time(days(0.2))
    world.telegram.faults.clear()
    await world.pass_time(hours(2))

    assert (kept(subscriber), renewing(subscriber)) == ([500], [False])
    assert subscriber not in world.channel


async def test_refund_whose_answer_is_lost_is_made_once(world, creator, subscriber):
    world.telegram.faults.add("refundStarPayment", status=0, after=True)
    await refunds(creator, subscriber)
    await world.pass_time(hours(1))

    assert (subscriber.user.stars, renewing(subscriber)) == (5000, [False])
    assert subscriber not in world.channel


async def test_restore_leaves_the_newer_of_two_subscriptions_running(world, creator, subscriber):
    start, file = world.clock.now(), await back_up(world)
    await world.pass_time(days(5))
    await subscriber.cancels()
    await subscriber.pays_in_stars()

    await restore(world, file)
    await lift(creator)

    assert (kept(subscriber), renewing(subscriber)) == ([500, 500], [False, True])
    await subscriber.cancels()
    await stays_until(world, subscriber, start + days(60))


async def test_restore_puts_stars_after_the_days_bought_by_card(world, creator, buyer, link):
    file = await back_up(world)
    await cancels_and_pays_in_stars(world, buyer, link)
    paid_until = period_end(buyer) + days(30)

    await restore(world, file)
    await lift(creator)

    await buyer.cancels()
    await stays_until(world, buyer, paid_until)


async def test_restore_puts_stars_before_the_card_that_followed_them(world, creator, buyer, link):
    file = await back_up(world)
    await buyer.joins_in_stars(link)
    await world.pass_time(days(10))
    await buyer.cancels()
    await (await buyer.opens_page("Subscribe by card")).pay(buyer.card.number)

    await restore(world, file)
    await lift(creator)
    await world.pass_time(days(21))

    assert (kept(buyer), len(buyer.payments), buyer.subscription["status"]) == ([500], 1, "active")


async def test_restore_finds_stars_that_were_first_taken_after_the_backup(world, creator, buyer):
    await creator.connects(world.channel)
    link = await creator.sells("Chess Lab", world.channel)
    file = await back_up(world)
    await creator.takes_stars()
    await buyer.joins_in_stars(link)

    await restore(world, file)

    assert "⭐500" in await buyer.says("/status")


async def test_erasure_waits_for_a_payment_that_has_not_been_heard_of(world, switches, subscriber):
    switches.subscription_updates = switches.renewals_are_announced = False
    switches.renewal_delay = hours(0.1)
    await subscriber.cancels()
    subscriber.user.subscriptions[0].resume()
    await world.pass_time(days(30) + hours(0.15))

    await erases(subscriber)

    assert "⭐500" in await subscriber.says("/status")
    assert subscriber.told("have erased nothing")
