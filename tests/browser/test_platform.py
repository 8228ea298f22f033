"""The pages of a creator with a connected account and a bot of their own."""

import pytest
from playwright.async_api import expect

from sandbox.world import Shop
from tests.browser.steps import button, is_all_set
from tests.platform.operating import sets_fee

pytestmark = pytest.mark.asyncio(loop_scope="session")


@pytest.fixture
def settings():
    return {"platform": "anyone"}


async def test_buyer_pays_the_creators_account_and_the_dashboard_shows_the_fee(world, buyer, mini_app, inspect):
    await sets_fee(world.creator, "10")
    yoga = await Shop.opened(world.add_creator("Yuki"), "Yoga Club", own_bot=True, price="€20")
    member = yoga.customer(buyer)
    await member.opens(yoga.link)
    tab = await mini_app(member, "Subscribe")

    await tab.get_by_label("Card number").fill(member.card.number)
    await inspect(tab, "platform-checkout")
    await button(tab, "Pay €20.00").click()

    await is_all_set(tab)
    await inspect(tab, "platform-paid")
    assert [(payment["amount"], payment["application_fee_amount"]) for payment in member.payments] == [(2000, 200)]
    assert not world.stripe.all("charge")

    await world.settle()
    creator = yoga.creator.at(yoga.bot)
    await creator.says("/stats")
    tab = await mini_app(creator, creator.buttons[0], dark=True)
    await expect(tab.get_by_text("€2.00", exact=True)).to_be_visible()
    await inspect(tab, "platform-dashboard")
