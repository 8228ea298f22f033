import pytest

from sandbox.world import Buyer, days


@pytest.mark.thorough
async def test_buyer_in_common_is_removed_from_one_shop_only_and_returns(world, buyer, yoga, jazz):
    at_yoga, at_jazz = yoga.customer(buyer), jazz.customer(buyer)
    await at_jazz.joins(jazz.link)
    await world.pass_time(days(15))
    await at_yoga.joins(yoga.link)

    buyer.card.declines()
    await world.pass_to_renewal(plus=days(10))
    assert (buyer in yoga.channel, buyer in jazz.channel) == (True, False)

    await at_jazz.replaces_card()
    await at_jazz.opens_latest_invite()

    assert buyer in jazz.channel
    assert [[charge["amount"] for charge in each.payments] for each in (at_yoga, at_jazz)] == [[2000], [1000, 1000]]
    assert not world.stripe.all("charge")
    assert not at_yoga.told("Jazz")
    assert not at_jazz.told("Yoga")


async def test_shared_bot_answers_a_buyer_for_every_shop_that_uses_it(world, buyer, link, at_jazz, at_yoga):
    await buyer.joins(link)

    for command in ("/status", "/receipts", "/paysupport"):
        seen = len(buyer.chat.received)
        await buyer.says(command)
        said = str([(each.text, each.buttons) for each in buyer.chat.received[seen:]])
        assert ("Chess Lab" in said, "Jazz Notes" in said, "Yoga Club" in said) == (True, True, False)


@pytest.mark.thorough
async def test_creator_buys_from_another_and_still_runs_their_own_shop(yoga, jazz):
    fan = jazz.customer(Buyer(yoga.creator.world, yoga.creator.user))

    await fan.joins(jazz.link)

    assert fan in jazz.channel
    assert "Jazz Notes" in await fan.says("/status")
    assert "Yoga Club" in await yoga.creator.says("/offers") + str(yoga.creator.buttons)
    assert "No member matches" in await yoga.creator.says("/members Yuki")
