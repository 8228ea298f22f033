"""Stars beside every other way to hold time."""

import pytest

from sandbox.world import days, hours
from tests.members.members_acts import cancels, claims, gift_link, records_outside
from tests.moving.adopting_steps import FAILING, club_fixture  # noqa: F401
from tests.moving.test_adopted_stories import moves_in
from tests.moving.test_watching import imported
from tests.stars.steps import adds_plan, kept, renewing, stays_until
from tests.stars.test_changing_ways import cancels_and_pays_in_stars, period_end

pytestmark = pytest.mark.thorough


async def test_card_replaces_stars_that_failed_ahead_of_the_paid_time(world, switches, buyer, link):
    switches.renewal_retries = 5
    await cancels_and_pays_in_stars(world, buyer, link)
    paid_until = period_end(buyer) + days(30)
    buyer.user.stars = 0
    await world.pass_time(days(31))
    await buyer.says("/status")

    assert await (await buyer.opens_page("Subscribe by card")).pay(buyer.card.number)

    assert (period_end(buyer), renewing(buyer)) == (paid_until, [False])
    await world.pass_to(paid_until + days(1))
    assert len(buyer.payments) == 2
    assert buyer in world.channel


async def test_changing_ways_three_times_loses_no_day(world, subscriber):
    start = world.clock.now()
    for _ in range(2):
        await world.pass_time(days(3))
        await subscriber.cancels()
        await (await subscriber.opens_page("Subscribe by card")).pay(subscriber.card.number)
        await subscriber.cancels()
        await subscriber.presses("⭐", next(m for m in subscriber.chat.received if "⭐" in str(m.buttons)))
        await subscriber.pays_bill()
    await subscriber.cancels()

    await stays_until(world, subscriber, start + days(90))
    assert (kept(subscriber), subscriber.payments) == ([500] * 3, [])


async def test_watched_member_who_replaces_a_failed_card_is_not_charged_on_it(world, buyer, link, club):
    await buyer.opens(link)
    offer = buyer.last
    await moves_in(club, buyer, FAILING, live=False)
    world.stripe.bank.set(FAILING, "insufficient_funds")
    await world.pass_time(days(22))
    assert world.stripe.all("subscription")[0]["status"] == "past_due"

    await buyer.presses("⭐", offer)
    await buyer.pays_bill()
    world.stripe.bank.set(FAILING, None)
    await world.pass_time(days(20))

    assert (kept(buyer), renewing(buyer)) == ([500], [True])
    assert [each["amount"] for each in world.stripe.all("charge") if each["paid"]] == [700]


async def test_imported_member_keeps_their_days(world, link):
    (member,) = await imported(world, Pia=10)
    member.user.stars = 500
    await member.opens(link)
    await member.pays_in_stars()
    await member.cancels()

    assert "19 Apr 2027" in await member.says("/status")
    assert (kept(member), renewing(member)) == ([500], [False])


async def test_outside_payment_stops_the_stars(world, creator, subscriber):
    await records_outside(creator, subscriber, (world.clock.now() + days(60)).date())
    await world.pass_time(days(45))

    assert (kept(subscriber), renewing(subscriber)) == ([500], [False])
    assert subscriber in world.channel


async def test_gift_for_good_stops_the_stars(world, creator, subscriber):
    await claims(subscriber, await gift_link(creator, None))
    await world.pass_time(days(45))

    assert (kept(subscriber), renewing(subscriber)) == ([500], [False])
    assert subscriber in world.channel


async def test_member_cancelled_at_once_starts_afresh(world, creator, link, subscriber):
    await world.pass_time(days(5))
    await cancels(creator, subscriber, at_once=True)
    assert subscriber not in world.channel

    await subscriber.joins_in_stars(link)
    await subscriber.cancels()

    await stays_until(world, subscriber, world.clock.now() + days(30))


async def test_refund_of_an_earlier_payment_takes_nothing_from_the_later(world, subscriber):
    await world.pass_time(days(35))
    subscriber.user.charges[0].refund_by_telegram()
    await world.pass_time(days(30))

    assert (kept(subscriber), renewing(subscriber)) == ([500, 500], [True])
    assert subscriber in world.channel


async def test_refund_of_a_lifetime_leaves_the_days_of_the_subscription(world, creator, link, subscriber):
    end = world.clock.now() + days(30)
    await adds_plan(creator, "€99", "Lifetime")
    await creator.takes_stars("4000")
    await world.pass_time(hours(2))
    subscriber.chat.press_data(f"stars:{link.rpartition('=')[2]}:life")
    await world.settle()
    await subscriber.pays_bill()

    subscriber.user.charges[1].refund_by_telegram()

    await stays_until(world, subscriber, end)
