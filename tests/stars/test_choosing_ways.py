"""The creator's choice, and what Stars only keeps out of the bot."""

import pytest

from sandbox.world import Shop, days
from tests.stars.steps import adds_plan, kept


async def test_the_trade_is_stated_with_what_they_would_receive(creator, link):
    assert all(words in creator.last.text for words in ("a third", "may hide or close", "you receive about $6.50"))


@pytest.mark.thorough
@pytest.mark.parametrize("typed", ["1,000", "⭐️1000", "1 000 Stars", "1000 XTR"])
async def test_price_as_people_type_it(creator, link, typed):
    await creator.presses("Price in Stars")

    assert "whole number" in await creator.says("9.99")
    assert "whole number" in await creator.says("10001")
    assert "last price" in await creator.says("0")
    assert "⭐1,000 a month" in await creator.says(typed)


@pytest.mark.thorough
async def test_price_in_stars_outlasts_a_new_price_by_card(creator, buyer, link):
    await adds_plan(creator, "€12", "Monthly")
    await adds_plan(creator, "€99", "Yearly")

    await buyer.opens(link)

    assert [label.partition("· ")[2] for label in buyer.buttons] == ["€12.00 a month", "€99.00 a year", "⭐500 a month"]


@pytest.mark.thorough
async def test_stars_only_needs_email_while_anyone_pays_by_card(creator, member):
    assert "SMTP_URL" in (await creator.presses("Stars only")).answer


@pytest.mark.thorough
async def test_subscription_in_stars_outlasts_a_return_to_cards(world, creator, subscriber):
    await creator.presses(creator.buttons[1])
    await world.pass_time(days(31))

    assert kept(subscriber) == [500, 500]
    assert "Stars" not in str(subscriber.buttons)


class TestOnAPlatform:
    @pytest.fixture
    def settings(self):
        return {"platform": "anyone"}

    async def test_stars_need_a_bot_of_ones_own(self, world):
        shop = await Shop.opened(world.add_creator("Joao"), "Jazz", own_bot=False)
        await shop.creator.presses("Cards or Stars")

        assert "bot of your own" in (await shop.creator.presses("Both")).answer

    @pytest.mark.thorough
    async def test_stars_go_to_the_creators_bot_which_cannot_then_be_left(self, world, buyer):
        shop = await Shop.opened(world.add_creator("Yuki"), "Yoga", own_bot=True)
        await shop.creator.takes_stars(offer="Yoga")
        await shop.customer(buyer).joins_in_stars(shop.link)
        await shop.creator.says("/bot")
        await shop.creator.presses("Go back to the shared bot")

        assert "Only your present bot" in (await shop.creator.presses("Yes, use")).answer
        assert (shop.bot.till.balance, world.telegram.bot.till.balance) == (500, 0)
        assert buyer in shop.channel

    @pytest.mark.thorough
    async def test_creator_who_leaves_without_stripe_leaves_no_stars_renewing(self, world, buyer):
        shop = await Shop.opened(world.add_creator("Yuki"), "Yoga", own_bot=True)
        await shop.creator.takes_stars(offer="Yoga")
        await shop.customer(buyer).joins_in_stars(shop.link)
        shop.stripe.disconnect()
        await world.settle()

        assert "stop 1 subscription" in await shop.creator.says("/leave")
        await shop.creator.presses("Yes, leave")

        assert "your last export" in shop.creator.last.text
        assert [each.renews for each in shop.bot.till.subscriptions] == [False]

    @pytest.mark.thorough
    async def test_bot_cannot_be_left_while_a_member_could_resume(self, world, buyer):
        shop = await Shop.opened(world.add_creator("Yuki"), "Yoga", own_bot=True)
        await shop.creator.takes_stars(offer="Yoga")
        await shop.customer(buyer).joins_in_stars(shop.link)
        await shop.customer(buyer).cancels()
        await shop.creator.presses(shop.creator.buttons[1])
        await shop.creator.says("/bot")
        await shop.creator.presses("Go back to the shared bot")

        assert "Only your present bot" in (await shop.creator.presses("Yes, use")).answer
