import pytest

from sandbox.world import PageRefused


@pytest.fixture
async def asked_for_price(world, creator):
    await creator.connects(world.channel)
    await creator.says("/newoffer")
    await creator.says("Chess Lab")


async def test_price_is_echoed_before_anything_is_saved(world, creator, asked_for_price):
    assert "currency" in await creator.says("9,99")
    await creator.presses("EUR")
    await creator.presses("Every 3 months")
    assert "€9.99 every 3 months" in creator.last.text
    assert not world.stripe.all("product")

    question = creator.last
    save = question.buttons[0][0]["callback_data"]
    creator.user.press_data(save, question)
    await creator.presses("Save")

    (product,), (price,) = world.stripe.all("product"), world.stripe.all("price")
    assert product["name"] == "Chess Lab"
    assert (price["unit_amount"], price["currency"], price["recurring"]["interval_count"]) == (999, "eur", 3)
    assert "https://t.me/" in creator.last.text


async def test_bad_prices_say_why_and_lose_nothing(creator, asked_for_price):
    assert "cannot read that as a price" in await creator.says("cheap")
    assert "two very different prices" in await creator.says("1,200")
    assert "one of these codes" in await creator.says("5 xyz")
    assert "least that Stripe can charge is €0.50" in await creator.says("0.10 eur")
    assert "no decimals" in await creator.says("500.50 JPY")
    assert "more than Stripe can charge" in await creator.says("9" * 400)

    await creator.says("500 jpy")
    assert "answer with the buttons" in await creator.says("now and then")
    assert "¥500 a year" in await creator.says("YEARLY")


async def test_cancel_leaves_a_dialog_and_its_buttons_die(world, creator, asked_for_price):
    await creator.says("€9")
    assert "Nothing was changed" in await creator.says("/cancel")

    assert "That dialog is over" in (await creator.presses("Monthly")).answer
    assert "did not understand" in await creator.says("Monthly")
    assert not world.stripe.all("product")


async def test_name_is_kept_as_typed_within_its_limit(world, creator, buyer):
    name = '<b>Tom & "Jerry\'s"</b> {plan}'
    await creator.connects(world.channel)
    await creator.says("/newoffer")
    assert "the most is 64" in await creator.says("x" * 65)
    creator.user.send_sticker()
    await world.settle()
    assert "answer in words" in creator.last.text

    page = await buyer.opens_checkout(await creator.sells(name))

    assert name in creator.last.text
    assert name in buyer.last.text
    assert name in page.text
    await buyer.says("/start")
    assert buyer.buttons == [f"{name} · €9.00 a month"]


async def test_stripe_being_down_loses_no_draft(world, creator, asked_for_price):
    await creator.says("€9")
    await creator.presses("Monthly")
    world.stripe.faults.add("POST", "/v1/products")

    assert "try again" in (await creator.presses("Save")).answer
    await creator.presses("Save")

    assert "is on sale" in creator.last.text


async def test_new_price_is_for_new_members(world, creator, member, link):
    await creator.says("/offers")
    await creator.presses("Chess Lab")
    assert "Members: 1" in creator.last.text
    await creator.presses("Change price")
    await creator.says("€12")
    await creator.presses("Monthly")
    await creator.presses("Save")
    await creator.presses("Rename")
    await creator.says("Chess Club")
    await creator.presses("Save")

    newcomer = world.add_buyer("Nia")
    await newcomer.buys(link)
    await world.pass_to_renewal()

    assert [payment["amount"] for payment in member.payments] == [900, 900]
    assert [payment["amount"] for payment in newcomer.payments] == [1200, 1200]
    assert [product["name"] for product in world.stripe.all("product")] == ["Chess Club"]


async def test_members_are_invited_to_a_chat_that_is_added(world, creator, member):
    group = world.telegram.add_chat("Chess Talk", owner=creator.user, kind="supergroup")
    await creator.connects(group)
    await creator.presses("Change chats")
    await creator.presses("Chess Talk")
    await creator.presses("Done")
    await creator.presses("Save")

    await member.opens_latest_invite()

    assert member in group


async def test_closed_offer_takes_nobody_new_and_keeps_its_members(world, creator, member, link):
    latecomer = world.add_buyer("Lou")
    page = await latecomer.opens_checkout(link)
    await creator.presses("Close")

    with pytest.raises(PageRefused, match="offer_closed"):
        await page.pay(latecomer.card.number)
    await latecomer.opens(link)
    assert "closed to new members" in latecomer.last.text
    await world.pass_to_renewal()
    assert len(member.payments) == 2

    await creator.presses("Reopen")
    assert await latecomer.buys(link)
