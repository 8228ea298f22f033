"""What a creator does to members, as they would on a phone."""


async def hires(creator, assistant):
    await creator.says("/team")
    await creator.presses("Invite an assistant")
    await assistant.opens((await creator.presses("Copy the link")).copied)


async def card_of(creator, buyer):
    """Opens it, so that its buttons can be pressed, and gives its text."""
    return await creator.says(f"/members {buyer.id}")


async def on_card(creator, buyer, *labels):
    """Presses these buttons in turn, and gives the last press."""
    await card_of(creator, buyer)
    return await presses(creator, creator.last, *labels)


async def presses(person, message, *labels):
    for label in labels:
        pressed = await person.presses(label, current(person, message))
    return pressed


def current(person, message):
    return next(each for each in person.user.received if each.id == message.id)


async def taps_twice(person, label):
    """The second tap is on its way before the first is answered."""
    message = person.last
    pressed = [person.user.press(label, message) for _ in range(2)]
    await person.world.settle()
    return pressed


async def gives_time(creator, buyer, length="7 days"):
    await on_card(creator, buyer, "Give more time")
    await creator.says(length)
    await creator.presses("Give ", creator.last)


async def refunds(creator, buyer):
    """Their latest payment."""
    await on_card(creator, buyer, "Refund")
    if "Which of" in creator.last.text:
        creator.user.press_data(creator.last.buttons[0][0]["callback_data"])
        await creator.world.settle()
    return await creator.presses("Yes, refund")


async def cancels(creator, buyer, *, at_once):
    await on_card(creator, buyer, "Cancel membership", "Cancel now" if at_once else "at period end")


async def bars(creator, buyer):
    await on_card(creator, buyer, "Remove and ban", "Yes, remove")


async def lifts_ban(creator, buyer):
    await on_card(creator, buyer, "Lift the ban", "Yes, lift")


async def gift_link(creator, length="30 days", offer="Chess Lab"):
    """With no length it is for good."""
    if "Which offer" in await creator.says("/gift"):
        await creator.presses(offer)
    await (creator.says(length) if length else creator.presses("For good"))
    return (await creator.presses("Copy the link")).copied


async def claims(buyer, link):
    await buyer.opens(link)
    return await buyer.presses("Claim the gift")


async def records_outside(creator, buyer, until, amount=None, offer="Chess Lab"):
    if "Which offer" in await creator.says("/outside"):
        await creator.presses(offer)
    await creator.says(str(buyer.id))
    await creator.says(str(until))
    await (creator.says(amount) if amount else creator.presses("Skip the amount"))
    await creator.presses("Yes, record it")
