import asyncio

import pytest

from billing.selling.promos import RESERVATION
from sandbox.world import PageRefused, days
from tests.selling.selling_steps import adds_plan, makes_code, prices, sees


def paid(buyer):
    return [payment["amount"] for payment in buyer.payments]


async def test_codes_last_for_one_payment_or_for_all_and_outlive_their_end(world, creator, buyer, link):
    await makes_code(creator, "once", "€2")
    for_ever = await makes_code(creator, "half", "50%", "For ever")
    page = await buyer.opens_checkout(link)
    await page.uses_code(" Once ")
    await page.pay(buyer.card.number)
    friends = [world.add_buyer("Ann"), world.add_buyer("Bob")]
    for friend in friends:
        await friend.buys(for_ever)
    await creator.presses("End this code")

    await world.pass_to_renewal()

    assert [paid(each) for each in (buyer, *friends)] == [[700, 900], [450, 450], [450, 450]]
    assert prices(world) == [(900, "month"), (450, "month")]
    await creator.says("/promo")
    assert creator.buttons[:2] == ["ONCE · €2.00 off · 1 use", "HALF · over · 2 uses"]


async def test_racing_checkouts_cannot_overrun_a_limit(world, creator, link):
    carrying = await makes_code(creator, "first", "50%", limit="1")
    racers = [world.add_buyer(name) for name in ("Ann", "Bob", "Cal")]
    pages = [await racer.opens_checkout(carrying) for racer in racers]

    begun = await asyncio.gather(*(page.begin() for page in pages), return_exceptions=True)

    losers = [racer for racer, scene in zip(racers, begun, strict=True) if isinstance(scene, PageRefused)]
    assert len(losers) == 2
    assert [invoice["amount_due"] for invoice in world.stripe.all("invoice")] == [450]
    assert "limit of uses" in await sees(losers[0], carrying)


@pytest.mark.thorough
async def test_abandoned_checkout_gives_up_its_use(world, creator, buyer, link):
    carrying = await makes_code(creator, "first", "50%", limit="1")
    page = await buyer.opens_checkout(carrying)
    step = (await page.begin())["step"]
    await world.pass_time(RESERVATION)

    latecomer = world.add_buyer("Lou")
    await latecomer.buys(carrying)
    page.confirm(step, buyer.card.number)
    await world.settle()

    assert (paid(latecomer), paid(buyer)) == ([450], [])


@pytest.mark.thorough
async def test_free_pass_is_had_once(world, creator, buyer, link):
    await adds_plan(creator, "5", "Pass", "7")
    carrying = await makes_code(creator, "guest", "100%")
    await buyer.opens(carrying)
    assert await (await buyer.opens_page("Buy")).pay(buyer.card.number)
    await buyer.opens_latest_invite()
    assert buyer in world.channel

    await world.pass_time(days(8))

    assert buyer not in world.channel
    assert not paid(buyer)
    assert "already used" in await sees(buyer, carrying)
    assert buyer.buttons == ["Subscribe · €9.00 a month", "Buy · €5.00 for 7 days"]


@pytest.mark.thorough
async def test_held_discount_takes_no_second_code(world, creator, buyer, link):
    await buyer.joins(await makes_code(creator, "half", "50%", "For ever"))
    another = await makes_code(creator, "more", "50%", "For ever")
    buyer.card.declines()
    await world.pass_to_renewal(plus=days(40))

    assert "do not add up" in await sees(buyer, another)
    assert buyer.buttons == ["Subscribe · €4.50 a month"]


@pytest.mark.thorough
async def test_code_takes_the_place_of_the_trial(creator, buyer, link):
    await creator.presses("Free trial")
    await creator.presses("7 days")
    carrying = await makes_code(creator, "half", "50%")

    assert "takes the place of the free trial" in await sees(buyer, carrying)
    await buyer.buys(carrying)
    assert paid(buyer) == [450]
