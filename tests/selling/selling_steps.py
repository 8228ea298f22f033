"""What a creator does to an offer, and what a buyer then sees."""


async def opens_offer(creator, button=None):
    await creator.says("/offers")
    await creator.presses("Chess Lab")
    if button:
        await creator.presses(button)


async def adds_plan(creator, price, kind, days=None):
    await opens_offer(creator, "Plans")
    await creator.presses("Add a plan")
    await creator.says(price)
    await creator.presses(kind)
    if days:
        await creator.says(days)
    await creator.presses("Save")


async def makes_code(creator, code, off, duration="First payment", limit="No limit", expiry="Never expires"):
    """Gives the link that carries it."""
    await creator.says("/promo")
    await creator.presses("New code")
    for answer in (code, off, duration, limit, expiry):
        await creator.says(answer)
    await creator.presses("Save")
    return (await creator.presses("Copy the link", creator.last)).copied


async def sees(buyer, link):
    await buyer.opens(link)
    return buyer.last.text


def prices(world):
    return [
        (price["unit_amount"], price["recurring"] and price["recurring"]["interval"])
        for price in world.stripe.all("price")
    ]
