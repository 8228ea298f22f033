"""The dashboard, as Telegram opens it on a phone."""

import pytest
from playwright.async_api import expect

from sandbox.demo import past
from sandbox.telegram import launch_url
from sandbox.world import days

pytestmark = pytest.mark.asyncio(loop_scope="session")

BACKGROUNDS = {False: "rgb(255, 255, 255)", True: "rgb(23, 33, 43)"}


async def opens_dashboard(tab, creator, *, by=None, dark=False):
    await creator.says("/stats")
    url = creator.last.buttons[0][0]["web_app"]["url"]
    await tab.goto("about:blank")
    await tab.goto(launch_url(url, (by or creator).user.init_data(), dark=dark))


async def test_from_no_members_to_a_failed_renewal(world, creator, link, device, inspect, complaints):
    tab, name = await device(), "<img src=x onerror=alert(1)>" + "W" * 36
    await opens_dashboard(tab, creator)
    await expect(tab.get_by_text("nobody has joined")).to_be_visible()
    await inspect(tab, "dashboard-empty")

    member = world.add_buyer(name)
    await member.joins(link)
    member.card.declines("expired_card")
    await world.pass_to_renewal(plus=days(1))
    await opens_dashboard(tab, creator, dark=True)

    await expect(tab.locator("body")).to_have_css("background-color", BACKGROUNDS[True])
    await expect(tab.locator("#risk")).to_contain_text(name)
    await expect(tab.locator("#risk tg-time")).to_contain_text("17 Apr 2027, 22:00")  # 13:00 UTC, in Tokyo.
    await expect(tab.get_by_role("img", name="Members: from 1 on 12 Mar 2027 to 1 on 11 Apr 2027")).to_be_visible()
    await inspect(tab, "dashboard-little")

    await tab.get_by_label("30 days").press("ArrowRight")
    await expect(tab.get_by_role("img", name="EUR: from €0.00 on 11 Jan 2027 to €9.00")).to_be_visible()
    await expect(tab.get_by_label("90 days")).to_be_focused()

    await tab.context.set_offline(True)
    await tab.get_by_label("1 year").click()
    await expect(tab.get_by_role("alert")).to_contain_text("could not be loaded")
    await expect(tab.get_by_label("90 days")).to_be_checked()
    await tab.context.set_offline(False)

    await opens_dashboard(tab, creator, by=member)
    await expect(tab.get_by_role("alert")).to_contain_text("Only an owner")
    await expect(tab.locator("section")).to_have_count(0)
    complaints[:] = [each for each in complaints if "403" not in each and "DISCONNECTED" not in each]


@pytest.mark.thorough
async def test_months_of_history_in_both_themes_and_each_language(world, creator, link, device, inspect):
    await past.live_through(world)
    tab = await device()

    for language, dark in [("en", False), ("en", True), ("es", False), ("ru", True)]:
        creator.user.language_code = language
        await opens_dashboard(tab, creator, dark=dark)
        await tab.locator("#span-quarter").check()
        await expect(tab.locator("#chose .headline")).to_have_text("3")
        await expect(tab.locator("html")).to_have_attribute("lang", language)
        await expect(tab.locator("body")).to_have_css("background-color", BACKGROUNDS[dark])
        chose, lost = [await tab.locator(column).bounding_box() for column in ("#chose", "#lost")]
        assert chose["y"] == lost["y"]
        await inspect(tab, f"dashboard-{language}-{'dark' if dark else 'light'}")

    await tab.locator("#offer").select_option(label="Chess Lab")
    await expect(tab.locator("#members")).to_have_count(0)
    await tab.locator("#offer").select_option(label=past.CHANNEL)
    await expect(tab.locator("#chose .headline")).to_have_text("3")
