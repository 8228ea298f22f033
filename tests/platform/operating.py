"""What an operator does, as they would on a phone."""


async def looks_at(operator, shop):
    await operator.says("/platform")
    await operator.presses(shop.creator.user.first_name)
    return operator.last.text


async def sets_fee(operator, typed, shop=None):
    if shop:
        await looks_at(operator, shop)
    else:
        await operator.says("/platform")
    await operator.presses("Set their fee" if shop else "Usual fee")
    return await operator.says(typed)


async def suspends(operator, shop):
    await looks_at(operator, shop)
    await operator.presses("Suspend")
    await operator.presses("Yes, suspend")


async def invites(operator):
    await operator.says("/platform")
    await operator.presses("Invite a creator")
    return (await operator.presses("Copy the link")).copied
