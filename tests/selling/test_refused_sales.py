"""The creator has archived a price in Stripe's Dashboard, and it is still on sale."""

import pytest

from sandbox.world import PageRefused, hours
from tests.cases import quick_and_thorough
from tests.selling.selling_steps import adds_plan

REFUSED = "Stripe refused to sell Chess Lab"


def set_prices(world, *, archived):
    for price in world.stripe.all("price"):
        world.stripe.dashboard.archive_price(price["id"], archived=archived)


async def is_turned_away(buyer, link, button="Subscribe"):
    await buyer.opens(link)
    page = await buyer.opens_page(button)
    with pytest.raises(PageRefused, match="not taking new payments"):
        await page.pay(buyer.card.number)
    await buyer.world.settle()


@pytest.mark.parametrize("button", quick_and_thorough("Subscribe", "Buy"))
async def test_both_sides_are_told_and_the_sale_goes_through_once_it_is_mended(world, creator, buyer, link, button):
    await adds_plan(creator, "5", "Pass", "14")
    set_prices(world, archived=True)

    await is_turned_away(buyer, link, button)
    assert len(creator.told(REFUSED)) == 1

    set_prices(world, archived=False)
    await buyer.opens(link)
    assert await (await buyer.opens_page(button)).pay(buyer.card.number)
    await world.settle()
    assert len(buyer.payments) == 1
    assert await creator.open_alerts() == []


@pytest.mark.thorough
async def test_creator_hears_of_a_trial_that_cannot_start(world, creator, buyer, link, log):
    await creator.presses("Free trial")
    await creator.presses("7 days")
    set_prices(world, archived=True)

    await (await buyer.opens_checkout(link)).pay(buyer.card.number)
    await world.pass_time(hours(0.1))
    assert len(creator.told(REFUSED)) == 1

    set_prices(world, archived=False)
    await world.pass_time(hours(1))
    assert buyer.subscription["status"] == "trialing"
    assert await creator.open_alerts() == []
    log[:] = [line for line in log if "has not carried out Subscribe" not in line.get("why", "")]


@pytest.mark.thorough
async def test_many_buyers_share_one_alert_which_stays_dismissed(world, creator, link):
    set_prices(world, archived=True)
    buyers = [world.add_buyer(name) for name in ("Ann", "Bob", "Cal", "Dee")]
    for buyer in buyers:
        await is_turned_away(buyer, link)

    (alert,) = await creator.open_alerts()
    assert f"{REFUSED} to 4 buyers" in alert.text
    await creator.presses("Dismiss", alert)

    await buyers[0].opens_checkout(link)
    await world.pass_time(hours(30))
    assert await creator.open_alerts() == []
