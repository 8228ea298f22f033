from sandbox.world import days


async def adds_plan(creator, price, *answers):
    await creator.says("/offers")
    await creator.presses("Chess Lab")
    await creator.presses("Plans")
    await creator.presses("Add a plan")
    await creator.says(price)
    for answer in (*answers, "Save"):
        await creator.presses(answer)


def kept(buyer):
    """The Stars that they have paid and not had back."""
    return [charge.stars for charge in buyer.user.charges if not charge.refunded]


def renewing(buyer):
    return [subscription.renews for subscription in buyer.user.subscriptions]


async def stays_until(world, member, end):
    await world.pass_to(end - days(0.1))
    assert member in world.channel
    await world.pass_to(end + days(0.1))
    assert member not in world.channel
