"""The storefront, its checkout and the account page, on a phone and by keyboard."""

import io

import pytest
from matplotlib.image import imsave
from playwright.async_api import expect

from sandbox.world import Card, storefront_of
from tests.browser.conftest import on_the_browsers_loop
from tests.browser.steps import button, is_all_set
from tests.selling.selling_steps import adds_plan, opens_offer
from tests.selling.test_details import writes

pytestmark = pytest.mark.asyncio(loop_scope="session")

ADDRESS = "ann@example.com"
TEXTS = {
    "Description": "A new opening every Monday, and your own games taken apart on Fridays.\n\nFor players under 1800.",
    "Terms": "Be kind. Do not pass the lessons on.",
    "Support": "help@chesslab.example",
}


@pytest.fixture
def settings():
    return {"mail": True}


@on_the_browsers_loop
async def shop(world, creator, link):
    await adds_plan(creator, "€90", "Yearly")
    await opens_offer(creator, "Texts and picture")
    for detail, text in TEXTS.items():
        await writes(creator, detail, text)
    await creator.presses("Picture")
    board = io.BytesIO()
    imsave(board, [[(x // 80 + y // 80) % 2 for x in range(640)] for y in range(360)], cmap="copper", format="png")
    creator.user.send_photo(board.getvalue())
    await world.settle()
    await creator.presses("Save")
    return storefront_of(world, link)


async def press(tab, *keys):
    for key in keys:
        await tab.keyboard.press(key)


async def test_buyer_goes_from_the_page_to_the_claim_link_by_keyboard(world, buyer, shop, device):
    tab, loaded = await device(), []
    tab.on("request", lambda sent: loaded.append(sent.url))
    await tab.goto(shop)
    assert await tab.locator("img").evaluate("picture => picture.naturalWidth") == 640
    assert [url for url in loaded if not url.startswith(world.url) or url.endswith(".js")] == []

    await press(tab, "Tab", "ArrowDown", "Tab")
    await tab.keyboard.type(ADDRESS)
    await press(tab, "Enter")
    declined = Card(world)
    declined.declines()
    await tab.get_by_label("Card number").fill(declined.number)
    await button(tab, "Pay €90.00").press("Enter")
    await expect(tab.locator("#problem")).to_contain_text("insufficient funds")
    await tab.get_by_label("Card number").fill(buyer.card.number)
    await button(tab, "Pay €90.00").press("Enter")

    claim_link = await tab.get_by_role("link", name="Join in Telegram").get_attribute("href")
    assert not [url for url in loaded if url.startswith(world.telegram_url)]
    await buyer.opens(claim_link)
    await buyer.presses("It is mine")
    await buyer.opens_latest_invite()
    assert buyer in world.channel
    assert [payment["amount"] for payment in buyer.payments] == [9000]


@pytest.mark.thorough
async def test_member_cancels_undoes_it_and_changes_the_card(world, buyer, shop, device):
    ann, new, tab = world.add_web_buyer(ADDRESS), Card(world), await device()
    await ann.joins(shop, buyer)
    await tab.goto(ann.account_link)

    await tab.get_by_text("Cancel membership").press("Enter")
    await press(tab, "Tab", "Enter")
    await expect(tab.locator("header")).to_contain_text("will not be charged again")
    await expect(tab.locator("header")).to_be_focused()
    assert ann.subscription["cancel_at_period_end"]
    await press(tab, "Tab", "Enter")
    await tab.get_by_role("link", name="Change card").click()
    await tab.get_by_label("Card number").fill(new.number)
    await button(tab, "Save").click()
    await is_all_set(tab)
    await tab.go_back()

    await expect(tab.locator("header")).to_contain_text(new.last4)
    assert not ann.subscription["cancel_at_period_end"]


@pytest.mark.parametrize(
    ("scheme", "locale"),
    [("light", "en-GB"), *(pytest.param("dark", each, marks=pytest.mark.thorough) for each in ("en-GB", "ru-RU"))],
)
async def test_every_page_passes_axe(world, creator, buyer, shop, device, inspect, complaints, scheme, locale):
    axe = pytest.importorskip("axe_playwright_python.async_playwright").Axe()
    tab, ann = await device(color_scheme=scheme, locale=locale), world.add_web_buyer(ADDRESS)

    async def check(name, shown):
        await expect(tab.locator(shown).first).to_be_visible()
        await inspect(tab, f"shop-{name}-{scheme}-{locale}")
        found = await axe.run(tab, options={})
        assert found.violations_count == 0, f"{name}: {found.generate_report()}"
        assert "color-contrast" in {rule["id"] for rule in found.response["passes"]}

    async def submits(field, address):
        await tab.locator(field).fill(address)
        await tab.locator(field).press("Enter")

    await tab.goto(shop)
    await check("offer", "h1")
    await submits("#email", "ann@example")
    await check("refusal", "#problem")
    await expect(tab.locator("#email")).to_be_focused()
    await submits("#email", ADDRESS)
    await check("checkout", "#element input")
    await tab.locator("#element input").first.fill(ann.card.number)
    await tab.locator("#submit").click()
    await check("done", "a.button")
    await tab.goto(shop)
    await tab.locator("summary").last.click()
    await submits("#member-email", ADDRESS)
    await check("sent", "[role=status]")
    await world.settle()
    await tab.goto(ann.account_link)
    await check("unclaimed", ".receipts")
    await ann.claims_as(buyer)
    await tab.reload()
    await tab.locator("summary").click()
    await check("account", ".danger")
    await tab.goto(ann.account_link[:-2])
    await check("expired", "#problem")
    await opens_offer(creator, "Close")
    await tab.goto(shop)
    await check("closed", ".warning")
    await tab.goto(f"{shop}0")
    await check("missing", "h1")

    complaints[:] = [each for each in complaints if not any(f"status of {n}" in each for n in (401, 404, 422))]
