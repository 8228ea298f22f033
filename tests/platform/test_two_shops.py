from sandbox.world import days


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
