import re

import pytest

from sandbox.world import Card, Page, PageRefused, days, hours

pytestmark = pytest.mark.parametrize("policy", ["Fixed"])


@pytest.fixture
async def blocker(world, member):
    member.user.block()
    member.card.declines()
    await world.pass_to_renewal()
    return member


async def test_creator_is_alerted_at_once_and_the_alert_closes_when_the_member_unblocks(world, creator, blocker):
    alert = creator.last
    for fact in ("Ben", "they have blocked me", "Wed 14 Apr 2027", "/app/repair/"):
        assert fact in alert.text

    await world.pass_time(hours(50))
    blocker.user.unblock()
    await world.settle()

    assert len(blocker.told("€9.00 renewal")) == 1
    assert "I have reached them" in alert.text
    assert not await creator.open_alerts()


async def test_deleted_account_is_reported_and_removed(world, creator, member):
    member.user.delete_account()
    member.card.declines()
    await world.pass_to_renewal()
    assert "deleted their Telegram account" in creator.last.text

    await world.pass_time(days(5))
    assert member not in world.channel


async def test_buyer_who_never_started_the_bot_is_reported(world, creator, buyer, link):
    code = re.search("start=(.+)", link)[1]
    page = await Page(world, f"{world.url}/app/checkout/{code}", buyer.user.init_data()).open()
    await page.pay(buyer.card.number)
    await buyer.opens(re.search('href="(.+?)"', page.scene["summary"])[1])
    assert buyer in world.channel

    buyer.card.declines()
    await world.pass_to_renewal()
    assert "never started a chat with me" in creator.last.text

    buyer.user.allow_messages()
    await world.settle()
    assert "renewal for Chess Lab failed" in buyer.last.text


async def test_repair_link_pays_and_does_nothing_else(world, creator, blocker):
    await world.pass_time(days(6))
    repair = (await creator.presses("Copy the link")).copied
    with pytest.raises(PageRefused, match="bad_link"):
        await Page(world, repair.replace("/repair/", "/card/")).open()

    page = await Page(world, repair).open()
    assert page.scene["browserLink"] is None
    assert await page.pay(Card(world).number)

    assert "t.me" not in page.scene["summary"]
    assert "They have paid" in creator.told("I cannot tell")[0].text
    with pytest.raises(PageRefused, match="used_link"):
        await Page(world, repair).open()


async def test_time_given_is_kept_and_a_double_tap_gives_it_once(world, creator, blocker):
    creator.user.press("Give 3 days")
    await creator.presses("Give 3 days")

    await world.pass_time(days(6.9))
    assert blocker in world.channel
    await world.pass_time(days(0.2))
    assert blocker not in world.channel


async def test_time_given_after_the_removal_lets_the_member_back(world, creator, blocker):
    await world.pass_time(days(10))
    await creator.presses("Give 7 days")

    blocker.user.unblock()
    await world.settle()
    await blocker.opens_latest_invite()
    assert blocker in world.channel

    await world.pass_time(days(7.1))
    assert blocker not in world.channel


async def test_only_a_creator_can_press_an_alerts_buttons(world, creator, blocker):
    give_time = creator.last.buttons[-1][-1]["callback_data"]
    blocker.user.unblock()

    pressed = blocker.user.press_data(give_time)
    await world.pass_time(days(4.1))

    assert "not yours" in pressed.answer
    assert blocker not in world.channel
