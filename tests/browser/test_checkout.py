"""Choosing a plan, a promo code and a trial on the payment page."""

import pytest
from playwright.async_api import expect

from tests.browser.steps import button, is_all_set
from tests.selling.selling_steps import adds_plan, makes_code, opens_offer

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def types_code(tab, code):
    await tab.get_by_label("Promo code").fill(code)
    await button(tab, "Apply").click()


async def test_buyer_picks_another_plan_and_types_a_code(world, creator, buyer, link, mini_app, inspect, complaints):
    await adds_plan(creator, "€90", "Yearly")
    await adds_plan(creator, "€200", "Lifetime")
    await makes_code(creator, "HALF", "50%")
    await buyer.opens(link)
    tab = await mini_app(buyer, "a year")
    await expect(tab.get_by_role("radio", name="a year")).to_be_checked()

    await tab.get_by_role("radio", name="for life").check()
    await expect(button(tab, "Pay €200.00")).to_be_enabled()
    await tab.get_by_text("Have a promo code?").click()
    await types_code(tab, "HALVE")
    await expect(tab.locator(".code [role=alert]")).to_contain_text("code")
    await inspect(tab, "checkout-plans")
    assert "409" in complaints.pop()
    await types_code(tab, " half ")
    await expect(button(tab, "Pay €100.00")).to_be_enabled()
    await inspect(tab, "checkout-code")
    await tab.get_by_label("Card number").fill(buyer.card.number)
    await button(tab, "Pay €100.00").click()

    await is_all_set(tab)
    assert [payment["amount"] for payment in buyer.payments] == [10000]


@pytest.mark.thorough
async def test_trial_takes_a_card_and_no_money(world, creator, buyer, link, mini_app, inspect):
    await opens_offer(creator, "Free trial")
    await creator.presses("7 days")
    await buyer.opens(link)
    tab = await mini_app(buyer, "Subscribe", dark=True)

    await tab.get_by_label("Card number").fill(buyer.card.number)
    await inspect(tab, "checkout-trial")
    await button(tab, "Start for free").click()

    await is_all_set(tab)
    assert (buyer.subscription["status"], buyer.payments) == ("trialing", [])


@pytest.mark.thorough
async def test_code_that_makes_it_free_for_ever_asks_for_no_card(world, creator, buyer, link, mini_app, inspect):
    await buyer.opens(await makes_code(creator, "FRIEND", "100%", duration="For ever"))
    tab = await mini_app(buyer, "Subscribe", dark=True)

    await expect(button(tab, "Join for free")).to_be_enabled()
    await expect(tab.get_by_label("Card number")).to_be_hidden()
    await inspect(tab, "checkout-free")
    await button(tab, "Join for free").click()

    await is_all_set(tab)
    assert buyer.payments == []


@pytest.mark.thorough
async def test_page_speaks_the_language_that_the_member_chose(world, buyer, link, mini_app, inspect):
    await buyer.opens(link)
    offer = buyer.last
    await buyer.says("/language ru")

    tab = await mini_app(buyer, "Subscribe", message=offer)

    await expect(tab.locator("html")).to_have_attribute("lang", "ru")
    await expect(button(tab, "Оплатить")).to_be_enabled()
    await inspect(tab, "checkout-russian")
