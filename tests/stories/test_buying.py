import asyncio

import pytest

from sandbox.world import Card, Page, PageRefused, days, hours
from tests.cases import quick_and_thorough


async def test_buyer_sees_the_terms_pays_and_is_let_in(world, buyer, link):
    page = await buyer.opens_checkout(link)
    for term in ("€9.00 a month", "Renews automatically", "at least 7 days", "Cancel at any time"):
        assert term in page.text
    assert not buyer.at_stripe("subscription")

    assert await page.pay(buyer.card.number)
    assert "You are all set" in page.text
    assert buyer not in world.channel

    await buyer.opens_latest_invite()
    assert buyer in world.channel
    assert [payment["amount"] for payment in buyer.payments] == [900]


async def test_decline_is_handled_in_place_and_has_no_grace(world, buyer, link):
    page = await buyer.opens_checkout(link)
    buyer.card.declines()

    assert not await page.pay(buyer.card.number)
    assert "insufficient funds" in page.problem
    assert "no membership yet" in await buyer.says("/status")

    assert await page.pay(Card(world).number)
    assert len(buyer.at_stripe("subscription")) == 1


async def test_three_d_secure_admits_only_once_approved(world, buyer, link):
    page = await buyer.opens_checkout(link)
    buyer.card.needs_authentication()

    assert not await page.pay(buyer.card.number, approve=False)
    assert not buyer.told("Here is your way")
    assert await page.pay(buyer.card.number)
    assert buyer.told("Here is your way")


async def test_two_devices_at_once_make_one_subscription(world, buyer, link):
    phone = await buyer.opens_checkout(link)
    laptop = await Page(world, phone.scene["browserLink"]).open()
    tablet = await buyer.opens_page("Subscribe")

    first, second = await asyncio.gather(phone.begin(), laptop.begin())
    assert phone.confirm(first["step"], buyer.card.number) is None
    assert laptop.confirm(second["step"], buyer.card.number) is not None
    await tablet.pay(buyer.card.number)

    assert "You are all set" in tablet.text
    assert len(buyer.at_stripe("subscription")) == len(buyer.payments) == 1


@pytest.mark.parametrize("status", quick_and_thorough(0, 500))
async def test_lost_reply_from_stripe_makes_one_subscription(world, buyer, link, status):
    world.stripe.faults.add("POST", "/v1/subscriptions$", status=status, after=True)

    assert await buyer.buys(link)
    assert len(buyer.at_stripe("subscription")) == 1


async def test_browsers_word_grants_nothing(world, buyer, link):
    page = await buyer.opens_checkout(link)
    await page.begin()

    assert (await page.ask("finish"))["task"] == "subscribe"
    await world.settle()
    assert not buyer.told("Here is your way")


async def test_buyer_who_closes_the_page_after_paying_still_gets_the_link(world, buyer, link):
    world.stripe.webhooks.drop = True
    page = await buyer.opens_checkout(link)
    page.confirm((await page.begin())["step"], buyer.card.number)

    await world.pass_time(hours(0.25))
    await buyer.opens_latest_invite()

    assert buyer in world.channel


async def test_abandoned_checkout_bans_nobody_and_can_be_taken_up_later(world, buyer, link):
    world.channel.add(buyer.user)
    await (await buyer.opens_checkout(link)).begin()

    await world.pass_time(days(10))
    assert buyer in world.channel

    assert await buyer.buys(link)
    assert len(buyer.payments) == 1
    assert buyer.told("You are in Chess Lab")


async def test_price_changed_under_an_open_page_is_not_charged(world, creator, buyer, link):
    page = await buyer.opens_checkout(link)
    await creator.presses("Change price")
    await creator.says("€90")
    await creator.presses("Monthly")
    await creator.presses("Save")

    with pytest.raises(PageRefused, match="terms_changed"):
        await page.pay(buyer.card.number)
    assert not buyer.payments


async def test_card_testing_is_stopped(world, buyer, link):
    page = await buyer.opens_checkout(link)
    buyer.card.declines("incorrect_number")
    for _ in range(8):
        await page.pay(buyer.card.number)

    with pytest.raises(PageRefused, match="429 too_many_attempts"):
        await page.pay(buyer.card.number)

    await world.pass_time(hours(1))
    assert await page.pay(Card(world).number)


async def test_nobody_is_asked_to_pay_while_the_bot_cannot_admit(world, creator, buyer, link):
    page = await buyer.opens_checkout(link)
    world.channel.set_bot_rights(creator.user, invite=False)
    await world.settle()

    with pytest.raises(PageRefused, match="cannot_admit"):
        await page.pay(buyer.card.number)
    await buyer.opens(link)
    assert "will not take your money" in buyer.last.text


async def test_someone_a_moderator_banned_cannot_check_out(world, creator, buyer, link):
    world.channel.ban(buyer.user, by=creator.user)

    with pytest.raises(PageRefused, match="barred"):
        await buyer.buys(link)
    assert world.channel.status(buyer.user) == "kicked"


async def test_weekly_plan_shows_the_grace_that_it_really_has(world, creator, buyer):
    await creator.connects(world.channel)
    page = await buyer.opens_checkout(await creator.sells("Chess Lab", interval="Weekly"))

    assert "€9.00 a week" in page.text
    assert "at least 6 days" in page.text
