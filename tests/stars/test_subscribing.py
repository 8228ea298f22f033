"""A subscription in Stars, from its first payment to its end."""

import pytest

from sandbox.world import days, hours
from tests.members.members_acts import card_of, on_card
from tests.stars.steps import kept, renewing, stays_until

UNVERIFIED = [
    {"renewals_ask_first": True},
    {"renewals_are_announced": False},
    {"subscription_updates": False},
    {"renewal_delay": -hours(20)},
    {"renewal_delay": hours(20), "listing_delay": hours(1)},
    {"renewal_retries": 3, "late_renewal_restarts_period": True, "bot_cancellations_are_announced": True},
    {"ended_subscriptions_can_be_edited": False},
]
whatever_telegram_does = pytest.mark.parametrize(
    "behaviour", [{}, *(pytest.param(each, marks=pytest.mark.thorough) for each in UNVERIFIED)], ids=str
)


@whatever_telegram_does
async def test_renewal_failure_removal_and_return(world, creator, switches, subscriber, behaviour):
    vars(switches).update(behaviour)
    await world.pass_time(days(35))
    assert kept(subscriber) == [500, 500]
    assert len(subscriber.told("Please make sure that you have enough")) == 1
    assert not subscriber.told("did not renew")

    subscriber.user.stars = 0
    await world.pass_time(days(29))
    assert subscriber.told("Telegram did not renew")
    assert subscriber in world.channel
    await world.pass_time(days(7))
    assert subscriber.told("Last reminder")
    assert subscriber not in world.channel

    subscriber.user.stars = 2000
    await subscriber.pays_in_stars()
    await subscriber.opens_latest_invite()
    await world.pass_time(days(32))

    assert subscriber in world.channel
    assert (kept(subscriber), renewing(subscriber)) == ([500] * 4, [False, True])
    assert not await creator.open_alerts()
    assert not world.stripe.all("customer")


@pytest.mark.thorough
async def test_paying_again_in_grace_cancels_the_old_subscription(world, switches, subscriber):
    switches.renewal_retries = 5
    subscriber.user.stars = 0
    await world.pass_to_renewal(plus=hours(2))

    subscriber.user.stars = 5000
    await subscriber.pays_in_stars()
    await world.pass_time(days(10))

    assert subscriber.told("that is settled")
    assert (kept(subscriber), renewing(subscriber)) == ([500, 500], [False, True])


@pytest.mark.thorough
async def test_telegrams_own_retry_settles_it(world, switches, subscriber):
    switches.renewal_retries = 5
    subscriber.user.stars = 0
    await world.pass_to_renewal(plus=hours(2))

    subscriber.user.stars = 500
    await world.pass_time(days(10))

    assert subscriber in world.channel
    assert subscriber.told("that is settled")


async def test_member_cancels_here_and_resumes_in_telegram(world, subscriber):
    await subscriber.cancels()
    (subscription,) = subscriber.user.subscriptions
    assert not subscription.renews
    assert "Only you can restart it" in await subscriber.says("/status")

    subscription.resume()
    await world.pass_time(days(32))

    assert subscriber.told("will go on")
    assert kept(subscriber) == [500, 500]
    assert subscriber in world.channel


@pytest.mark.thorough
async def test_member_who_cancels_in_telegram_keeps_their_time(world, subscriber):
    (subscription,) = subscriber.user.subscriptions
    subscription.cancel()
    await world.settle()
    assert "is cancelled" in subscriber.last.text

    await stays_until(world, subscriber, subscription.until)

    assert not subscriber.told("did not renew")


@pytest.mark.thorough
async def test_creators_cancellation_cannot_be_resumed(world, creator, subscriber):
    await on_card(creator, subscriber, "Cancel", "period")

    (subscription,) = subscriber.user.subscriptions
    assert (subscription.renews, subscription.barred) == (False, True)
    await stays_until(world, subscriber, subscription.until)


async def test_creators_refund_stops_the_subscription_and_the_access(world, creator, subscriber):
    await on_card(creator, subscriber, "Refund", "Yes")

    assert (kept(subscriber), renewing(subscriber)) == ([], [False])
    assert subscriber not in world.channel
    assert "A payment was refunded" in await card_of(creator, subscriber)


@pytest.mark.thorough
@pytest.mark.parametrize("announced", [True, False])
async def test_refund_by_telegram_is_found(world, switches, subscriber, announced):
    switches.telegram_refunds_are_announced, switches.refunds_come_from_bot = announced, True

    subscriber.user.charges[0].refund_by_telegram()
    await world.pass_time(hours(1))

    assert renewing(subscriber) == [False]
    assert subscriber not in world.channel


@pytest.mark.thorough
async def test_moderators_ban_stops_the_renewal(world, creator, subscriber):
    world.channel.ban(subscriber.user, by=creator.user)
    await world.pass_time(days(32))

    assert (kept(subscriber), renewing(subscriber)) == ([500], [False])
    assert "chose to cancel" not in await card_of(creator, subscriber)


@pytest.mark.thorough
async def test_renewal_missed_in_downtime_is_found_in_the_transactions(world, subscriber):
    await world.pass_time(days(29))
    await world.stop()
    await world.pass_time(days(12))
    world.telegram.faults.add("getStarTransactions", times=None)
    await world.start()
    await world.pass_time(days(1))
    assert not subscriber.told("did not renew")

    world.telegram.faults.clear()
    await world.pass_time(days(10))

    assert subscriber in world.channel
    assert not subscriber.told("did not renew")
    assert (await subscriber.says("/receipts")).count("⭐500") == 2


async def test_first_payment_missed_in_downtime_is_found(world, switches, buyer, link):
    switches.charge_delay = hours(1)
    await buyer.opens(link)
    await buyer.pays_in_stars("⭐")
    assert not buyer.told("Thank you")
    await world.stop()
    await world.pass_time(days(2))

    await world.start()
    await buyer.opens_latest_invite()
    await buyer.cancels()

    assert buyer in world.channel
    assert renewing(buyer) == [False]


@pytest.mark.thorough
async def test_figures_count_stars_as_a_currency_of_their_own(world, creator, link, subscriber):
    await world.add_buyer("Cleo").joins(link)

    stats = await creator.says("/stats")
    await creator.says("/export")

    assert "⭐500" in stats
    assert "€9.00" in stats
    members, payments = (said.file.content.decode() for said in creator.chat.received if said.file)
    assert ",500,XTR," in members.upper()
    assert ",500,0,XTR," in payments.upper()
    assert "They subscribe at ⭐500 a month" in await card_of(creator, subscriber)
