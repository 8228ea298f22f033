"""The story. Each chapter goes on from where the last one stopped, and checks only what the stand-ins hold."""

from sandbox.telegram.rights import INVITE, RESTRICT
from sandbox.tour.story import Story
from sandbox.tour.weave import weave
from sandbox.world import days, hours


async def connect(story: Story) -> None:
    story.tell("Maya runs a private channel, Chess Lab. She connects it with Telegram's chat picker.")
    answer = await story.maya.connects(story.channel)
    story.expect("The bot may invite and ban in Chess Lab.", {INVITE, RESTRICT} <= story.channel.bot_rights)
    story.expect("Maya is told that it is connected.", "is connected" in answer)


async def offer(story: Story) -> None:
    story.tell("She puts it on sale.")
    story.link = await story.maya.sells("Chess Lab", story.channel, price="€9,00")
    stripe_prices = story.world.stripe.all("price")
    prices = [(each["unit_amount"], each["currency"], each["recurring"]["interval"]) for each in stripe_prices]
    story.expect("Stripe has one price: €9.00 a month.", prices == [(900, "eur", "month")])

    story.tell("With /policy she chooses Fixed: three retries on Doorkeep's clock, and none on Stripe's.")
    timeline = await story.maya_chooses("Fixed")
    story.expect("She is shown its timeline: removal after four days.", "After 4 days, I remove them" in timeline)


async def buy(story: Story) -> None:
    ben = story.ben
    story.tell("Ben taps her link, and opens the checkout inside Telegram.")
    page = await ben.opens_checkout(story.link)
    terms = "€9.00 a month", "Renews automatically", "4 days", "Cancel"
    story.expect("The page shows the price, renewal, grace and how to cancel.", all(t in page.text for t in terms))

    story.tell("His first card is declined. He pays with his second.")
    await page.pay("4000000000009995")
    await page.pay(ben.card.number)
    story.expect("Ben has paid once.", len(ben.payments) == 1)
    story.expect("He has one subscription.", len(ben.at_stripe("subscription")) == 1)


async def enter(story: Story) -> None:
    story.tell("Ben asks to join.")
    invite = story.ben.last.buttons[0][0]["url"]
    await story.ben.opens(invite)
    story.expect("Ben is in the channel.", story.ben in story.channel)

    story.tell("He forwards the link to his friend Dan, who tries it too.")
    await story.dan.opens(invite)
    story.expect("Dan stays outside.", story.dan not in story.channel)
    story.expect("Dan is shown the offer.", story.dan.told("is for paying members"))


async def belong(story: Story) -> None:
    ben = story.ben
    story.tell("Two weeks on, Ben looks at his membership, and cancels it.")
    await story.world.pass_time(days(14))
    await ben.says("/status")
    story.expect("He is shown his card.", ben.card.last4 in ben.last.text)
    await ben.presses("Cancel membership")
    await ben.presses("Yes, cancel")
    story.expect("Stripe will not renew it.", ben.subscription["cancel_at_period_end"])
    story.expect("He keeps the time that he paid for.", ben in story.channel)

    story.tell("He changes his mind.")
    await ben.presses("Keep my membership")
    story.expect("Stripe will renew it after all.", not ben.subscription["cancel_at_period_end"])

    story.tell("He also joins Maya's group, Endgame Club, with the same card.")
    with story.timeline.offstage():
        await story.maya.connects(story.club)
        await ben.joins(await story.maya.sells("Endgame Club", story.club, price="€5"))
    story.expect("Ben is in the group.", ben in story.club)


async def fail(story: Story) -> None:
    ben, declined_before = story.ben, len(story.ben.declines)
    story.tell("When Chess Lab renews, Ben's account is empty.")
    ben.card.declines("insufficient_funds")
    await story.pass_to_renewal_of(ben)
    story.expect("Ben is told why at once.", "not enough funds" in ben.last.text)

    story.tell("He does nothing for three days.")
    await story.world.pass_time(days(3) + hours(1))
    story.expect("The card was tried again three times, and no more.", len(ben.declines) - declined_before == 4)
    story.expect("He has had a last warning.", ben.told("Last reminder"))
    story.expect("He is still in the channel.", ben in story.channel)


async def repair(story: Story) -> None:
    ben, paid_before = story.ben, len(story.ben.payments)
    story.tell("Ben taps “Use another card”.")
    await ben.replaces_card()
    story.expect("The renewal is paid there and then.", len(ben.payments) == paid_before + 1)

    story.tell("He moves Endgame Club to the new card too, and his old deadline passes.")
    await (await ben.opens_page("Change card for Endgame Club")).pay(ben.card.number)
    heard = len(ben.user.received)
    await story.world.pass_time(days(2))
    story.expect("Ben is still in the channel.", ben in story.channel)
    story.expect("He is not charged again.", len(ben.payments) == paid_before + 1)
    story.expect("He hears no more of it.", len(ben.user.received) == heard)


async def unreachable(story: Story) -> None:
    cleo, maya = story.cleo, story.maya
    story.tell("Cleo joins, and blocks the bot. A month later her card has expired.")
    with story.timeline.offstage():
        await cleo.joins(story.link)
    cleo.user.block()
    cleo.card.declines("expired_card")
    await story.pass_to_renewal_of(cleo)
    alert = maya.last
    story.expect("Maya is alerted, with a link to pass on.", "Cleo" in alert.text and "/app/repair/" in alert.text)

    story.tell("The next day, Cleo unblocks the bot.")
    await story.world.pass_time(days(1))
    cleo.user.unblock()
    await story.world.settle()
    story.expect("Cleo gets the notice.", cleo.told("the card has expired"))
    story.expect("Maya's alert closes itself.", alert.text.startswith("✅"))


async def remove(story: Story) -> None:
    cleo, maya = story.cleo, story.maya
    story.tell("Cleo does not pay. Meanwhile the bot loses its right to ban, and her deadline comes.")
    story.channel.set_bot_rights(maya.user, restrict=False)
    await story.world.pass_time(days(3) + hours(1))
    story.expect("The expired card was never tried again.", len(cleo.declines) == 1)
    story.expect("Cleo is still inside, and Maya is told so.", cleo in story.channel and maya.told("still inside"))

    story.tell("Maya taps “Restore my rights”.")
    await maya.presses("Restore my rights", chat=story.channel)
    story.expect("Cleo is removed from the channel.", story.channel.status(cleo.user) == "kicked")
    story.expect("She has been told how to return.", cleo.told("you have access again straight away"))
    story.expect("Nothing is left for Maya to do.", not await maya.open_alerts())


async def return_on_day_ten(story: Story) -> None:
    cleo = story.cleo
    story.tell("On day ten, Cleo pays with a new card and taps her link.")
    await story.world.pass_time(days(6))
    await cleo.replaces_card()
    await cleo.opens_latest_invite()
    story.expect("Cleo is back in the channel.", cleo in story.channel)
    story.expect("She has paid for two months, once each.", len(cleo.payments) == 2)


async def return_on_day_forty(story: Story) -> None:
    dan = story.dan
    story.tell("Dan, who asked to join in March, subscribes at last.")
    with story.timeline.offstage():
        await dan.buys(story.link)
    story.expect("His old request is approved the moment he pays.", dan in story.channel)

    story.tell("His first renewal fails, and he stays away for forty days.")
    with story.timeline.offstage():
        dan.card.declines("insufficient_funds")
        await story.pass_to_renewal_of(dan)
        await story.world.pass_time(days(40))
    story.expect("Dan is out, and owes nothing.", dan not in story.channel and dan.invoice["status"] == "void")

    story.tell("He taps “Subscribe again”.")
    await dan.replaces_card("Subscribe again")
    await dan.opens_latest_invite()
    story.expect("Dan is back in the channel.", dan in story.channel)
    story.expect("He has not paid for the time that he was out.", len(dan.payments) == 2)


async def come_back(story: Story) -> None:
    await return_on_day_ten(story)
    await return_on_day_forty(story)


CHAPTERS = [
    ("Connect", connect),
    ("Offer", offer),
    ("Buy", buy),
    ("Enter", enter),
    ("Belong", belong),
    ("Fail", fail),
    ("Repair", repair),
    ("Unreachable", unreachable),
    ("Remove", remove),
    ("Return", come_back),
    ("Weave", weave),
]
