"""The demo, by clicks. Its Mini App pages are framed as Telegram Web frames them."""

import asyncio
import os
import re
import signal
import sys
from datetime import datetime

import aiohttp
import pytest
import pytest_asyncio
from playwright.async_api import expect

from sandbox.demo.running import run
from sandbox.demo.stage import Stage
from sandbox.demo.view import view
from sandbox.loopback import address_of, reserve
from sandbox.telegram.files import GREY_PIXEL
from sandbox.world import days

pytestmark = pytest.mark.asyncio(loop_scope="session")

PAST_MS = 90_000
LAPTOP = {"width": 1280, "height": 760}
SCREENS = {
    "phone-light": {},
    "phone-dark": {"color_scheme": "dark"},
    "laptop-light": {"viewport": LAPTOP},
    "laptop-dark": {"viewport": LAPTOP, "color_scheme": "dark"},
}


@pytest.fixture
def with_past():
    """Living through it takes seconds."""
    return False


@pytest_asyncio.fixture(loop_scope="session")
async def demo(log, with_past):
    stopping = asyncio.Event()
    with reserve() as port:
        port.listen()
        running = asyncio.create_task(run(port, stopping, with_past=with_past))
        yield address_of(port)
        stopping.set()
        await running


async def tap(place, label):
    await place.get_by_role("button", name=label).last.click()


async def send(phone, text):
    await phone.get_by_label("Message").fill(text)
    await phone.get_by_label("Message").press("Enter")


async def reads(phone, text):
    """A weekly digest may have come since."""
    await expect(phone.locator(".message").filter(has_not_text="Your week").last).to_contain_text(text)


async def take_hint(tab, label):
    await expect(tab.locator("#guide")).not_to_have_attribute("aria-busy", "true")
    await tap(tab.locator("#guide"), label)


async def turn_to(tab, name):
    """A laptop shows everything at once."""
    if await tab.get_by_role("navigation").is_visible():
        await tap(tab.get_by_role("navigation"), name)


async def opened_by(tab, link):
    async with tab.context.expect_page() as opened:
        await link.click()
    return await opened.value


async def ben_is(tab, status):
    await expect(tab.locator("#chats li", has_text="Ben").first).to_contain_text(status)


@pytest.mark.parametrize("with_past", [False, pytest.param(True, marks=pytest.mark.thorough)])
async def test_the_guide_leads_through_the_whole_story(demo, device, inspect):
    tab = await device(viewport=LAPTOP)
    await tab.goto(demo, timeout=PAST_MS)
    ben, maya, page = tab.locator("#buyer"), tab.locator("#creator"), tab.frame_locator("#buyer iframe")
    await expect(tab.get_by_text("No money moves")).to_be_visible()
    await reads(maya, "Chess Lab is on sale")
    await inspect(tab, "demo-start")

    await ben.get_by_role("link", name="t.me").click()
    await tap(ben, "Subscribe")
    await expect(page.get_by_label("Card number")).to_be_visible()
    await inspect(tab, "demo-checkout")
    await tap(page, "Pay €9.00")
    await page.get_by_role("link", name="Join Chess Lab").click()
    await ben_is(tab, "Inside")
    await expect(ben.locator("iframe")).to_have_count(0)

    await take_hint(tab, "Empty Ben's account")
    await take_hint(tab, "Jump to the renewal")
    await reads(ben, "not enough funds")
    await expect(tab.locator("#charges li").first).to_contain_text(re.compile("Declined.*By Stripe.*4242"))
    await expect(tab.locator("#charges li").last).to_contain_text(re.compile("Paid.*By Ben"))
    deadline = ben.locator("time").last
    hour_in_tokyo = (datetime.fromisoformat(await deadline.get_attribute("datetime")).hour + 9) % 24
    await expect(deadline).to_contain_text(re.compile(rf" 0?{hour_in_tokyo}:\d\d$"))

    await take_hint(tab, "Let eight days pass")
    await ben_is(tab, "Removed")
    await inspect(tab, "demo-removed")
    await take_hint(tab, "Jump to Stripe's last try")
    await expect(tab.locator("#guide")).to_contain_text("Stripe has given up")
    await expect(tab.locator("#card")).to_contain_text("4242")
    await take_hint(tab, "Pay Ben his wages")
    await take_hint(tab, "Let ten days pass")
    await expect(tab.locator("#charges li").first).to_contain_text(re.compile("Paid.*By Doorkeep"))
    await inspect(tab, "demo-payday")
    await tap(ben, "Join Chess Lab")
    await ben_is(tab, "Inside")

    for hint in ("Block the bot", "Empty Ben's account", "Jump to the renewal"):
        await take_hint(tab, hint)
    await reads(maya, "they have blocked me")
    await expect(tab.locator("#charges li").first).to_contain_text(re.compile("Declined.*4242"))
    await inspect(tab, "demo-unreachable")
    passed_on = await opened_by(tab, maya.get_by_role("link", name="/app/repair/"))
    await expect(passed_on.get_by_role("button", name="Pay €9.00")).to_be_visible()
    await passed_on.close()
    await take_hint(tab, "Unblock the bot")
    await reads(maya, "I have reached them")

    await take_hint(tab, "Take the right away")
    await take_hint(tab, "Let eight days pass")
    await reads(maya, "still inside")
    await ben_is(tab, "Inside")
    await tap(maya, "Try again")
    await expect(maya.get_by_text("Not fixed yet.")).to_be_visible()
    await inspect(tab, "demo-refused")
    await tap(maya.get_by_role("dialog"), "OK")
    await tap(maya, "Restore my rights")
    await tap(maya.get_by_role("dialog"), "Chess Lab")
    await ben_is(tab, "Removed")
    await expect(tab.locator(".sights li:not(.seen)")).to_have_count(0)

    await tap(tab, "Start again")
    await expect(tab.locator("#guide")).to_contain_text("Buy as Ben", timeout=PAST_MS)
    await expect(tab.locator("#charges")).to_have_text("Nothing yet.")
    await expect(ben.locator(".message")).to_have_count(0)


@pytest.mark.thorough
@pytest.mark.parametrize("with_past", [True])
async def test_the_creator_has_a_past_to_look_at_and_the_phone_shows_files(demo, device, inspect):
    tab = await device(viewport=LAPTOP)
    await tab.goto(demo, timeout=PAST_MS)
    maya, page = tab.locator("#creator"), tab.frame_locator("#creator iframe")

    await send(maya, "/stats")
    await reads(maya, "Lost to a failed payment: 2 (my warning did not reach 1)")
    await tap(maya, "Open the dashboard")
    await expect(page.locator("#recovered")).to_contain_text("The member gave a new card")
    await expect(page.locator("#risk")).to_contain_text("Lena")
    await inspect(tab, "demo-dashboard")
    await tap(maya, "Close")

    await send(maya, "/export")
    async with tab.expect_download() as downloading:
        await maya.get_by_role("link", name="members-").click()
    assert b",Aiko," in (await (await downloading.value).path()).read_bytes()
    await maya.locator("[type=file]").set_input_files({"name": "a.png", "mimeType": "image/png", "buffer": GREY_PIXEL})
    await expect(maya.get_by_role("img", name="A photo")).to_have_js_property("naturalWidth", 1)
    await inspect(tab, "demo-files")


@pytest.mark.thorough
async def test_both_chats_and_the_controls_work_on_a_phone_in_the_dark(demo, device, inspect):
    tab = await device(color_scheme="dark", permissions=["clipboard-read", "clipboard-write"])
    await tab.goto(demo)
    ben, maya, page = tab.locator("#buyer"), tab.locator("#creator"), tab.frame_locator("#buyer iframe")
    tabs, name = tab.get_by_role("navigation"), "<img src=x onerror=alert(1)> & <b>co"
    await expect(ben.get_by_role("link", name="t.me")).to_be_in_viewport()
    await inspect(tab, "demo-phone-start")

    await tap(tabs, "Maya")
    await tap(maya, "Menu")
    await tap(maya, "/connect")
    await tap(maya, "Pick a group")
    await inspect(tab, "demo-phone-picker")
    await tap(maya.get_by_role("dialog"), "Endgame Club")
    await reads(maya, "Endgame Club is connected")
    await maya.get_by_role("link", name="/newoffer").last.click()
    await reads(maya, "What is the offer called?")
    await send(maya, name)
    await tap(maya, "Endgame Club")
    await tap(maya, "Done")
    await reads(maya, "What is the price?")
    await send(maya, "€4,50")
    await tap(maya, "Weekly")
    await tap(maya, "Save")
    await reads(maya, f"{name} is on sale")
    await tap(maya, "Copy the link")
    await expect(maya.get_by_text("Copied.")).to_be_visible()
    await inspect(tab, "demo-phone-creator")
    await tap(maya, "Failed renewals")
    await reads(maya, "Stripe retries on its own schedule")
    await inspect(tab, "demo-phone-policy")

    await tap(tabs, "Ben")
    await send(ben, await tab.evaluate("navigator.clipboard.readText()"))
    await ben.locator(".mine").get_by_role("link").click()
    await reads(ben, name)
    await tap(tabs, "Controls")
    await tab.get_by_label("Ben has blocked the bot").check()
    await expect(tab.locator("#guide")).to_contain_text("Ben has blocked the bot")
    await tap(tabs, "Ben")
    await tap(ben, "Subscribe")
    await expect(page.locator("body")).to_have_css("background-color", "rgb(23, 33, 43)")
    await tap(page, "Pay €4.50")
    await inspect(tab, "demo-phone-checkout")
    await tap(ben.get_by_role("dialog"), "Allow")
    await expect(page.get_by_role("heading")).to_have_text("You are all set")
    await tap(ben, "Close")

    await tap(tabs, "Controls")
    await tap(tab, "3-D Secure")
    await expect(tab.get_by_role("button", name="3-D Secure")).to_have_attribute("aria-pressed", "true")
    await inspect(tab, "demo-phone-controls")
    await tap(tab, "To the next renewal")
    await reads(ben, "the bank wants the payment confirmed")
    await tap(tabs, "Channel")
    await inspect(tab, "demo-phone-channel")


@pytest.mark.thorough
@pytest.mark.parametrize("screen", ["phone-light", "laptop-dark"])
async def test_the_guide_leads_through_stars(demo, device, inspect, screen):
    tab = await device(**SCREENS[screen])
    await tab.goto(demo)
    ben, maya, guide = tab.locator("#buyer"), tab.locator("#creator"), tab.locator("#guide")
    sheet, my_stars = ben.get_by_role("dialog"), ben.get_by_role("region", name="My Stars")
    await expect(guide).to_contain_text("Or buy")
    await inspect(tab, f"demo-ways-{screen}")
    await take_hint(tab, "in Stars")
    await expect(guide).to_contain_text("Maya now takes Stars")

    await ben.get_by_role("link", name="t.me").click()
    await tap(ben, "⭐500")
    await tap(ben, "Pay ⭐500")
    await expect(sheet).to_contain_text("every 30 days")
    await inspect(tab, f"demo-stars-sheet-{screen}")
    await tap(sheet, "Confirm and pay")
    await expect(ben.get_by_text("You paid ⭐500 to Doorkeep")).to_be_visible()
    await tap(ben, "Join Chess Lab")
    await ben_is(tab, "Inside")
    await tap(ben, "Pay ⭐500")
    await tap(sheet, "Confirm and pay")
    await tap(sheet, "OK")

    await tap(ben, "My Stars: 500")
    await tap(my_stars, "Cancel subscription")
    await reads(ben, "is cancelled")
    await inspect(tab, f"demo-stars-settings-{screen}")
    await tap(my_stars, "Resume subscription")
    await reads(ben, "will go on")
    await tap(my_stars, "Close")

    for hint in ("Spend Ben's Stars", "Jump to the renewal", "Let eight days pass"):
        await take_hint(tab, hint)
    await ben_is(tab, "Removed")
    await expect(guide).to_contain_text("To return he needs Stars")
    await tap(ben, "Pay in Stars")
    await reads(ben, "This bill is for your account alone")
    await tap(ben, "Pay ⭐500")
    await tap(sheet, "Top up")
    await tap(sheet, "Confirm and pay")
    await reads(ben, "Here is your way")
    await tap(ben, "Join Chess Lab")
    await ben_is(tab, "Inside")
    await expect(tab.locator(".sights li:not(.seen)")).to_have_count(0)
    await inspect(tab, f"demo-stars-back-{screen}")

    await turn_to(tab, "Maya")
    await send(maya, "/members @ben")
    await tap(maya, "Refund")
    await reads(maya, "do you want to refund")
    await maya.locator(".message").last.get_by_role("button").first.click()
    await tap(maya, "Yes")
    await expect(ben).to_contain_text("Doorkeep refunded ⭐500 to you")
    await ben_is(tab, "Removed")

    await take_hint(tab, "on the web")
    await expect(guide).to_contain_text("Buy on the web")
    await expect(ben.locator(".message")).to_have_count(0)


@pytest.mark.thorough
@pytest.mark.parametrize(("screen", "claims_by"), [("phone-dark", "email"), ("laptop-light", "page")])
async def test_the_guide_leads_through_the_web_page_and_its_emails(demo, device, inspect, screen, claims_by):
    tab = await device(**SCREENS[screen])
    await tab.goto(demo)
    await take_hint(tab, "on the web")
    shop = await opened_by(tab, tab.get_by_role("button", name="Open Maya's web page"))
    await shop.get_by_label("Email").first.fill("ben@example.com")
    await tap(shop, "Continue to payment")
    await tap(shop, "Pay €9.00")
    await expect(tab.locator("#guide")).to_contain_text("not yet claimed")
    await expect(tab.locator("#charges li")).to_contain_text(re.compile("Paid.*By Ben"))

    if claims_by == "page":
        await shop.get_by_role("link", name="Join in Telegram").click()
        await tab.close()
        tab = shop
    else:
        await shop.close()
        await take_hint(tab, "Open Ben's mail")
        await inspect(tab, f"demo-web-claim-{screen}")
        await tab.locator(".letter").get_by_role("link", name="t.me").click()
    ben, newest = tab.locator("#buyer"), tab.locator(".letter").first
    await tap(ben, "It is mine")
    await tap(ben, "Join Chess Lab")
    await ben_is(tab, "Inside")

    for hint in ("Empty Ben's account", "Jump to the renewal", "Let eight days pass", "Open Ben's mail"):
        await take_hint(tab, hint)
    await ben_is(tab, "Removed")
    await inspect(tab, f"demo-web-mail-{screen}")
    repair = await opened_by(tab, newest.get_by_role("link", name="/app/repair/"))
    await repair.get_by_label("Card number").fill("5555555555554444")
    await tap(repair, "Pay €9.00")
    await reads(ben, "Here is your way")
    await repair.close()
    await tap(ben, "Join Chess Lab")
    await ben_is(tab, "Inside")
    await expect(tab.locator(".sights li:not(.seen)")).to_have_count(0)

    await take_hint(tab, "Open Ben's mail")
    account = await opened_by(tab, newest.get_by_role("link", name="/app/account/"))
    await expect(account.locator("header")).to_contain_text("4444")


@pytest.mark.thorough
async def test_a_bank_debit_is_shown_and_is_not_owed_until_it_fails(world):
    stage = Stage(world)
    await stage.set_up()
    await world.creator.takes_debits("at once")
    await (await stage.buyer.opens_checkout(stage.offer_link)).pay("DE89370400440532013000")
    await world.pass_to_renewal()
    stage.wallet.make_cards("insufficient_funds")
    assert not stage.owing

    await world.pass_time(days(5))

    shown = view(stage)
    assert stage.owing
    assert (shown["controls"]["card"], shown["controls"]["behaviour"]) == ("Account •••• 3000", "insufficient_funds")
    assert [(each["by"], each["status"]) for each in shown["charges"]] == [("Stripe", "failed"), ("Ben", "succeeded")]


@pytest.mark.thorough
async def test_bad_requests_are_refused_with_a_reason_and_the_clock_runs(demo):
    refusals = [
        ("send", {"data": '{"who": "buyer", "text": "hello"}'}, "application/json"),
        ("send", {"data": "{", "headers": {"Content-Type": "application/json"}}, "Invalid JSON"),
        ("send", {"json": {"who": "stranger", "text": "hello"}}, "who: Input should be 'buyer' or 'creator'"),
        ("send", {"json": {"who": "buyer", "text": " "}}, "cannot be empty"),
        ("photo", {"json": {"who": "buyer", "content": "aGk="}}, "A photo must be a PNG"),
        ("press", {"json": {"who": "buyer", "message": 2, "data": "x"}}, "Ben has no message 2"),
        ("launch", {"json": {"who": "buyer", "url": demo, "dark": False}}, "not one of the bot's pages"),
        ("follow", {"json": {"who": "buyer", "url": demo}}, "url: String should match"),
        ("pick", {"json": {"who": "creator", "chat": 1}}, "There is no chat 1"),
        ("card", {"json": {"behaviour": "works"}}, "no card on file"),
        ("invoice", {"json": {"who": "buyer", "url": "https://t.me/$x"}}, "no such invoice"),
        ("pay", {"json": {"who": "buyer", "url": "https://t.me/$x"}}, "nothing to pay"),
        ("subscription", {"json": {"who": "buyer", "place": 0, "renews": True}}, "no such subscription"),
        ("way", {"json": {"way": "cash"}}, "way: Input should be"),
        ("days", {"json": {"days": -1}}, "days: Input should be greater"),
        ("renewal", {"json": {}}, "No renewal is coming"),
    ]
    async with aiohttp.ClientSession(demo) as http:
        before = await (await http.get("/demo/state")).json()
        for action, request, reason in refusals:
            response = await http.post(f"/demo/{action}", **request)
            assert response.status == 400
            assert reason in (await response.json())["error"]
        misnamed = await http.get("/", headers={"Host": "localhost"}, allow_redirects=False)
        await asyncio.sleep(1.5)
        after = await (await http.get("/demo/state")).json()

    assert misnamed.headers["Location"] == demo
    assert after["now"] > before["now"]
    assert after == before | {"now": after["now"]}


@pytest.mark.thorough
async def test_the_command_prints_its_address_and_leaves_nothing_behind(tmp_path):
    command = sys.executable, "-c", "from bot.cli import main; main()", "demo", "--port", "0"
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE, env=environment)
    try:
        address = re.search(r"http://127\.0\.0\.1:\d+", (await process.stdout.readline()).decode())[0]
        async with aiohttp.ClientSession() as http:
            assert "No money moves" in await (await http.get(address)).text()
            assert "Lost to a failed payment: <b>1</b>" in await (await http.get(f"{address}/demo/state")).text()
        assert list(tmp_path.iterdir())
    finally:
        process.send_signal(signal.SIGTERM)
        status = await process.wait()

    assert status == 0
    assert list(tmp_path.iterdir()) == []
