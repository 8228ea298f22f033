"""The bill, and Telegram's question before it takes the Stars."""

import asyncio

import pytest

from sandbox.world import days, hours
from tests.cases import quick_and_thorough
from tests.stars.steps import adds_plan, kept, renewing, stays_until


async def bill_for(buyer, link):
    await buyer.opens(link)
    await buyer.presses("⭐")
    return buyer.last


async def test_forwarded_bill_is_refused(world, buyer, link):
    friend = world.add_buyer("Fay", language_code="es")
    friend.user.stars = 500
    await bill_for(buyer, link)

    checkout = await friend.pays_bill((await buyer.presses("Pay ⭐")).url)

    assert "otra persona" in checkout.error
    assert friend.user.stars == 500


@pytest.mark.thorough
async def test_approval_is_no_payment(world, buyer, link):
    buyer.chat.pay(await bill_for(buyer, link), fails=True)
    await world.pass_time(hours(1))

    assert not buyer.told("Here is your way")


async def test_second_subscription_is_refused_by_a_new_bill_or_an_old(world, buyer, link):
    first, second = await bill_for(buyer, link), await bill_for(buyer, link)
    await buyer.pays_bill(first)

    assert "paid already" in (await buyer.pays_bill(first)).error
    assert "would pay twice" in (await buyer.pays_bill(second)).error
    assert kept(buyer) == [500]


@pytest.mark.thorough
async def test_bill_is_refused_once_they_subscribe_by_card(buyer, link):
    bill = await bill_for(buyer, link)
    await (await buyer.opens_page("€9")).pay(buyer.card.number)

    assert "would pay twice" in (await buyer.pays_bill(bill)).error


@pytest.mark.parametrize("same_bill", quick_and_thorough(True, False))
async def test_of_two_payments_that_race_the_second_is_refunded(world, switches, buyer, link, same_bill):
    switches.charge_delay, switches.bot_cancellations_are_announced = hours(0.01), True
    first = await bill_for(buyer, link)
    await buyer.pays_bill(first)
    await buyer.pays_bill(first if same_bill else await bill_for(buyer, link))
    await world.pass_time(hours(1))

    assert (kept(buyer), renewing(buyer)) == ([500], [True, False])
    assert buyer.told("should not have been taken")
    assert "active" in await buyer.says("/status")


@pytest.mark.thorough
async def test_stars_that_race_a_card_are_refunded(world, switches, buyer, link):
    switches.charge_delay = hours(0.01)
    await buyer.pays_bill(await bill_for(buyer, link))
    await (await buyer.opens_page("€9")).pay(buyer.card.number)
    await world.pass_time(hours(1))

    assert (kept(buyer), renewing(buyer), len(buyer.payments)) == ([], [False], 1)
    assert buyer.subscription["status"] == "active"


@pytest.mark.thorough
async def test_buyer_who_cannot_be_admitted_is_refused(world, creator, buyer, link):
    bill = await bill_for(buyer, link)
    world.channel.ban(buyer.user, by=creator.user)

    assert "has banned you" in (await buyer.pays_bill(bill)).error


@pytest.mark.thorough
async def test_bill_at_an_old_price_is_refused(creator, buyer, link):
    bill = await bill_for(buyer, link)
    await creator.takes_stars("600")

    assert "has changed" in (await buyer.pays_bill(bill)).error


@pytest.mark.thorough
async def test_subscriber_who_is_lost_to_a_payment_keeps_their_price(world, creator, subscriber):
    await creator.takes_stars("900")
    subscriber.user.stars = 0
    await world.pass_to_renewal(plus=days(9))

    subscriber.user.stars = 900
    await subscriber.pays_in_stars()

    assert kept(subscriber) == [500, 500]


async def test_question_waits_for_neither_the_worker_nor_the_buyers_other_updates(world, buyer, link):
    bill = await bill_for(buyer, link)
    world.telegram.faults.hang("sendMessage", times=1)
    buyer.chat.send("/help")
    stuck = asyncio.create_task(world.settle())

    checkout = buyer.chat.pay(bill)
    async with asyncio.timeout(10):
        while checkout.status == "asking":
            await world.telegram.deliver()
            await asyncio.sleep(0.01)

    assert not stuck.done()
    world.telegram.faults.clear()
    await stuck
    assert checkout.status == "paid"


@pytest.mark.thorough
async def test_passes_queue_up_and_end_by_themselves(world, creator, buyer, link):
    await adds_plan(creator, "€5", "Pass", "7 days")
    await creator.takes_stars("200")
    start = world.clock.now()
    await buyer.opens(link)
    await buyer.pays_in_stars("⭐200")
    await buyer.opens_latest_invite()

    await buyer.says("/status")
    await buyer.presses("Pay in Stars")
    await buyer.pays_in_stars("⭐200")

    await stays_until(world, buyer, start + days(14))
    assert kept(buyer) == [200, 200]


@pytest.mark.thorough
async def test_lifetime_in_stars_replaces_a_subscription(world, creator, link, subscriber):
    await adds_plan(creator, "€99", "Lifetime")
    await creator.takes_stars("4000")

    subscriber.chat.press_data(f"stars:{link.rpartition('=')[2]}:life")
    await world.settle()
    await subscriber.pays_bill()
    await world.pass_time(days(40))

    assert (kept(subscriber), renewing(subscriber)) == ([500, 4000], [False])
    assert subscriber in world.channel
