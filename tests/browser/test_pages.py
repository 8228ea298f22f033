"""The payment pages, opened as Telegram's phone apps open them."""

import json
import re

import pytest
from playwright.async_api import expect

from sandbox.telegram.webapp import DARK_THEME
from sandbox.world import Card, days, hours
from tests.browser.steps import button, is_all_set

pytestmark = pytest.mark.asyncio(loop_scope="session")

WHITE, NIGHT = "rgb(255, 255, 255)", "rgb(23, 33, 43)"


def problem(tab):
    return tab.locator("#problem")


async def tell(tab, event, details):
    await tab.evaluate(f"Telegram.WebView.receiveEvent({json.dumps(event)}, {json.dumps(details)})")


async def sent_to_telegram(tab, event):
    return [details for name, details in await tab.evaluate("told") if name == event]


async def test_buyer_reads_the_terms_is_declined_pays_once_and_joins(world, buyer, link, mini_app, inspect, complaints):
    await buyer.opens(link)
    tab = await mini_app(buyer, "Subscribe")

    for term in ("Renews automatically at €9.00 a month", "Cancel at any time", "access for at least 7 days"):
        await expect(tab.get_by_text(term)).to_be_in_viewport()
    await expect(tab.locator("body")).to_have_css("background-color", WHITE)
    await expect(button(tab, "Pay €9.00")).to_have_css("background-color", "rgb(36, 129, 204)")
    await inspect(tab, "checkout")

    await tab.get_by_label("Card number").fill("4242")
    await button(tab, "Pay €9.00").click()
    await expect(tab.get_by_text("Your card number is incomplete.")).to_be_visible()
    assert buyer.at_stripe("subscription") == []

    await button(tab, "Declined").click()
    email = tab.get_by_label("Email (optional)")
    for mistyped in ("ben", "ben@example"):
        await email.fill(mistyped)
        await expect(tab.get_by_text("does not look right")).to_be_hidden()
        await button(tab, "Pay €9.00").click()
        await expect(tab.get_by_text("does not look right")).to_be_in_viewport()
        await expect(email).to_be_focused()
        await expect(email).to_have_value(mistyped)
        assert "409" in complaints.pop()
    await expect(tab.get_by_label("Card number")).to_have_value("4000 0000 0000 9995")
    await inspect(tab, "checkout-bad-email")
    assert buyer.at_stripe("subscription") == []

    await email.fill("ben@example.com")
    await button(tab, "Pay €9.00").click()
    await expect(problem(tab)).to_have_text("Your card has insufficient funds.")
    await expect(problem(tab)).to_be_in_viewport()
    await inspect(tab, "checkout-declined")

    await button(tab, "Visa").click()
    await button(tab, "Pay €9.00").dblclick()
    await is_all_set(tab)
    await expect(tab.locator("tg-time")).to_have_text(re.compile(r"10 Apr 2027.* 21:00"))
    await inspect(tab, "checkout-done")
    assert (len(buyer.at_stripe("subscription")), len(buyer.payments), len(buyer.declines)) == (1, 1, 1)
    assert [each["email"] for each in world.stripe.all("customer")] == ["ben@example.com"]

    await tab.get_by_role("link", name="Join Chess Lab").click()
    (invite,) = await sent_to_telegram(tab, "web_app_open_tg_link")
    await buyer.opens(f"https://t.me{invite['path_full']}")
    assert buyer in world.channel
    assert await sent_to_telegram(tab, "web_app_close")


async def test_stranger_is_asked_to_allow_messages_and_passes_3d_secure(world, creator, buyer, mini_app, inspect):
    name = '<img src=x onerror="alert(1)"><b>&amp;' + "W" * 22
    await creator.connects(world.channel)
    await creator.sells(name, world.channel)
    await buyer.opens(world.channel.invite_link(creator.user, join_request=True))
    tab = await mini_app(buyer, "Subscribe", dark=True)

    await expect(tab.get_by_role("heading")).to_have_text(name)
    await expect(tab.locator("body")).to_have_css("background-color", NIGHT)
    await expect(tab.get_by_text("Please let the bot message you")).to_be_visible()
    await inspect(tab, "checkout-dark")

    await button(tab, "3-D Secure").click()
    await button(tab, "Pay €9.00").click()
    assert await sent_to_telegram(tab, "web_app_request_write_access")
    assert buyer.at_stripe("subscription") == []
    buyer.user.allow_messages()
    await tell(tab, "write_access_requested", {"status": "allowed"})

    await expect(tab.get_by_role("dialog", name="3-D Secure")).to_be_visible()
    await inspect(tab, "checkout-3d-secure")
    await button(tab, "Fail").click()
    await expect(problem(tab)).to_contain_text("unable to authenticate")
    await expect(tab.get_by_text("Please let the bot message you")).to_be_hidden()
    assert buyer.payments == []

    await button(tab, "Pay €9.00").click()
    await button(tab, "Approve").click()
    await is_all_set(tab)
    await expect(tab.locator("#summary b")).to_have_text(name)
    await inspect(tab, "checkout-done-dark")
    assert len(buyer.payments) == 1
    assert len(await sent_to_telegram(tab, "web_app_request_write_access")) == 1
    await world.settle()
    assert buyer in world.channel


@pytest.mark.thorough
async def test_checkout_moves_to_a_browser_and_the_first_tab_cannot_pay_again(buyer, link, mini_app, device, inspect):
    await buyer.opens(link)
    tab = await mini_app(buyer, "Subscribe")
    await tab.get_by_role("link", name="Open in a browser").click()
    (opened,) = await sent_to_telegram(tab, "web_app_open_link")

    browser = await device(color_scheme="dark")
    await browser.route("**/telegram-web-app.js", lambda route: route.fulfill(body="", content_type="text/javascript"))
    await browser.goto(opened["url"])
    await expect(browser.locator("body")).to_have_css("background-color", NIGHT)
    await expect(button(browser, "Pay €9.00")).to_be_visible()
    await expect(browser.get_by_role("link", name="Open in a browser")).to_be_hidden()
    await inspect(browser, "browser")
    await button(browser, "Pay €9.00").click()
    await is_all_set(browser)
    await expect(browser.get_by_role("link", name="Join Chess Lab")).to_have_attribute("href", re.compile(r"t\.me/\+"))

    await button(tab, "Pay €9.00").click()
    await is_all_set(tab)
    assert (len(buyer.at_stripe("subscription")), len(buyer.payments)) == (1, 1)


@pytest.mark.thorough
async def test_member_changes_card_keeps_a_backup_and_a_page_left_open_expires(
    world, member, mini_app, inspect, complaints
):
    await member.says("/status")
    tab = await mini_app(member, "Change card")
    await expect(tab.get_by_text(f"Now on Visa •••• {member.card.last4}")).to_be_visible()
    backup = tab.get_by_label(f"Keep Visa •••• {member.card.last4} as a backup")
    await expect(backup).not_to_be_checked()
    await expect(tab.get_by_label("Email")).to_be_hidden()
    await backup.check()
    await inspect(tab, "change-card")

    await tell(tab, "theme_changed", {"theme_params": DARK_THEME})
    await expect(tab.locator("body")).to_have_css("background-color", NIGHT)
    await expect(tab.get_by_label("Card number")).to_have_css("color", "rgb(245, 245, 245)")

    await button(tab, "Mastercard").click()
    await button(tab, "Save").click()
    await expect(tab.get_by_text("Mastercard •••• 4444")).to_be_visible()
    await inspect(tab, "change-card-done")
    assert len(member.payments) == 1

    await world.pass_time(hours(3))
    await tab.reload()
    await expect(problem(tab)).to_contain_text("This page has expired")
    await expect(tab.get_by_role("link", name="Open the bot")).to_be_visible()
    await inspect(tab, "expired")
    assert "401" in complaints.pop()

    world.stripe.bank.set("5555555555554444", "expired_card")
    await world.pass_to_renewal(plus=days(2))
    tried = [(each["payment_method_details"]["card"]["last4"], each["status"]) for each in member.at_stripe("charge")]
    assert tried[1:] == [("4444", "failed"), (member.card.last4, "succeeded")]


async def test_member_repairs_renewals_in_each_of_the_three_ways(world, member, mini_app, inspect):
    member.card.declines("insufficient_funds")
    await world.pass_to_renewal()
    tab = await mini_app(member, "Pay now")
    await expect(tab.get_by_text("not enough funds")).to_be_visible()
    await expect(tab.get_by_label("Card number")).to_be_hidden()
    await inspect(tab, "repair")
    await button(tab, f"Pay €9.00 with Visa •••• {member.card.last4}").click()
    await expect(problem(tab)).to_contain_text("That did not go through")
    await inspect(tab, "repair-declined")
    member.card.works()
    await button(tab, "Pay €9.00 with Visa").click()
    await is_all_set(tab)
    assert len(member.payments) == 2

    member.card.needs_authentication()
    await world.pass_to_renewal()
    tab = await mini_app(member, "Confirm the payment", dark=True)
    await expect(tab.get_by_text("the bank wants the payment confirmed")).to_be_visible()
    await inspect(tab, "repair-authenticate")
    await button(tab, "Confirm €9.00 with your bank").click()
    await button(tab, "Fail").click()
    await expect(problem(tab)).to_contain_text("unable to authenticate")
    await inspect(tab, "repair-not-authenticated")
    await button(tab, "Confirm €9.00 with your bank").click()
    await button(tab, "Approve").click()
    await is_all_set(tab)
    assert len(member.payments) == 3

    member.card.declines("expired_card")
    await world.pass_to_renewal(plus=days(7))
    tab = await mini_app(member, "Use another card")
    await tab.get_by_label("Card number").fill(Card(world).number)
    await expect(button(tab, "with Visa")).to_be_hidden()
    await inspect(tab, "repair-new-card")
    await button(tab, "Pay €9.00").click()
    await expect(tab.get_by_role("link", name="Join Chess Lab")).to_be_visible()
    assert len(member.payments) == 4


@pytest.mark.thorough
async def test_buyer_pays_by_bank_account_and_waits_for_it_to_clear(world, creator, buyer, link, mini_app, inspect):
    await creator.takes_debits()
    await buyer.opens(link)
    tab = await mini_app(buyer, "Subscribe")
    await button(tab, "Bank account").click()
    await expect(tab.get_by_text("SEPA Direct Debit")).to_be_visible()
    await inspect(tab, "checkout-debit")

    await button(tab, "Pay €9.00").click()
    await expect(tab.get_by_role("heading")).to_have_text("Your payment is on its way")
    await expect(tab.get_by_text("a few working days")).to_be_visible()
    await expect(tab.get_by_role("link")).to_have_text(["Open the bot"])
    await inspect(tab, "waiting-debit")

    await world.pass_time(days(5))
    await buyer.opens_latest_invite()
    assert buyer in world.channel
    assert [each["payment_method_details"]["type"] for each in buyer.payments] == ["sepa_debit"]


async def test_page_outlasts_a_lost_connection_and_waits_for_a_slow_bank(
    world, buyer, link, mini_app, inspect, complaints
):
    await buyer.opens(link)
    tab = await mini_app(buyer, "Subscribe")
    buyer.card.is_slow()
    await tab.get_by_label("Card number").fill(buyer.card.number)
    await tab.clock.install()

    await tab.route("**/begin", lambda route: route.abort(), times=1)
    await button(tab, "Pay €9.00").click()
    await expect(problem(tab)).to_contain_text("The connection failed")
    await button(tab, "Pay €9.00").click()
    await expect(tab.get_by_role("heading")).to_have_text("Your payment is on its way")
    await inspect(tab, "waiting")

    await tab.route("**/finish", lambda route: route.abort(), times=1)
    await tab.clock.fast_forward(5000)
    await expect(problem(tab)).to_contain_text("The connection failed")
    world.stripe.bank.settle(succeeds=True)
    await tab.clock.fast_forward(5000)
    await is_all_set(tab)
    assert len(buyer.payments) == 1
    assert ["ERR_FAILED" in complaints.pop() for _ in range(2)] == [True, True]
