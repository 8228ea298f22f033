"""The story of an offer that Telegram sells only for Stars: Ben pays in those, and Cleo by card on its web page."""

from sandbox.tour.story import Telling
from sandbox.world import Card, World, days, hours, storefront_of

PRICE = 500


class TwoWays(Telling):
    link: str

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.maya, self.channel = world.creator, world.channel
        self.ben, self.cleo = (world.add_buyer(name) for name in ("Ben", "Cleo"))
        self.cleo_on_the_web = world.add_web_buyer("cleo@example.com")


async def offer(story: TwoWays) -> None:
    maya = story.maya
    story.tell(f"Maya sells Chess Lab at €9 a month. She adds a price of {PRICE} Stars, and chooses “Stars only”.")
    with story.timeline.offstage():
        await maya.connects(story.channel)
        story.link = await maya.sells("Chess Lab", story.channel)
        await maya.takes_stars(str(PRICE), "Both")
    await maya.presses("Stars only")
    story.expect("She is told what the Stars will bring her.", maya.told("you receive about"))
    page = await story.cleo_on_the_web.visits(storefront_of(story.world, story.link))
    story.expect("The offer's web page asks €9.00.", "€9.00" in page)
    story.expect("A visit to it makes no customer in Stripe.", not story.world.stripe.all("customer"))


async def buy_in_stars(story: TwoWays) -> None:
    ben = story.ben
    ben.user.stars = PRICE + 100
    story.tell(f"Ben has {ben.user.stars} Stars. He taps Maya's link, and asks for a bill.")
    await ben.opens(story.link)
    await ben.presses("⭐")

    story.tell("He confirms it on Telegram's payment sheet.")
    await ben.pays_bill()
    story.expect(f"He has paid {PRICE} Stars, once.", [charge.stars for charge in ben.user.charges] == [PRICE])
    await ben.opens_latest_invite()
    story.expect("Ben is in the channel.", ben in story.channel)


async def buy_on_the_web(story: TwoWays) -> None:
    cleo, browser = story.cleo, story.cleo_on_the_web
    story.tell("Two weeks on, Cleo finds the web page. She gives her email address, pays by card and closes the tab.")
    await story.world.pass_time(days(14))
    await browser.buys(storefront_of(story.world, story.link))
    story.expect("She has paid once.", len(browser.payments) == 1)
    story.expect("Her way in has come by email.", any("?start=" in email.text for email in browser.emails))
    story.expect("Until she claims it, Stripe will not renew it.", browser.subscription["cancel_at_period_end"])

    story.tell("She opens the email's link in Telegram, and taps “It is mine”.")
    await browser.claims_as(cleo)
    await cleo.opens_latest_invite()
    story.expect("Cleo is in the channel.", cleo in story.channel)
    story.expect("Now Stripe will renew it.", not browser.subscription["cancel_at_period_end"])


async def run_out_of_stars(story: TwoWays) -> None:
    ben = story.ben
    story.tell(f"Ben's 30 days are nearly up, and he has only {ben.user.stars} Stars.")
    await story.world.pass_to(ben.user.subscriptions[-1].until - hours(1))
    story.expect("He is reminded beforehand.", ben.told("make sure that you have enough"))
    await story.world.pass_time(hours(2))
    story.expect("Telegram could not renew it, and he is told so.", ben.told("did not renew"))
    story.expect("He is still in the channel.", ben in story.channel)

    story.tell("He does nothing for a week.")
    await story.world.pass_time(days(7))
    story.expect("He had a last warning.", ben.told("Last reminder"))
    story.expect("Ben is removed.", story.channel.status(ben.user) == "kicked")


async def return_in_stars(story: TwoWays) -> None:
    ben = story.ben
    story.tell("The next day, Ben buys more Stars and taps “Pay in Stars”.")
    await story.world.pass_time(days(1))
    ben.user.stars += 2 * PRICE
    await ben.presses("Pay in Stars")

    story.tell("He pays the new bill, and taps his link.")
    await ben.pays_bill()
    await ben.opens_latest_invite()
    story.expect("Ben is back in the channel.", ben in story.channel)
    story.expect("Only his new subscription renews.", [each.renews for each in ben.user.subscriptions] == [False, True])


async def fail_by_card(story: TwoWays) -> None:
    cleo, browser = story.cleo, story.cleo_on_the_web
    story.tell("When Cleo's month is up, her card has expired.")
    browser.card.declines("expired_card")
    await story.pass_to_renewal_of(cleo)
    story.expect("The bot tells her why.", cleo.told("the card has expired"))
    story.expect("The link to pay comes by email.", "/repair/" in browser.emails[-1].text)

    story.tell("She does nothing for a week.")
    await story.world.pass_time(days(7))
    story.expect("Cleo is removed.", story.channel.status(cleo.user) == "kicked")


async def return_by_email(story: TwoWays) -> None:
    ben, cleo, browser = story.ben, story.cleo, story.cleo_on_the_web
    story.tell("The next day, Cleo opens the link in her latest email, and pays with a new card.")
    await story.world.pass_time(days(1))
    await (await browser.opens(browser.emails[-1].link("/repair/"))).pay(Card(story.world).number)
    await cleo.opens_latest_invite()
    story.expect("Cleo is back in the channel.", cleo in story.channel)
    story.expect("She has paid for two months, once each.", len(browser.payments) == 2)
    shown = [f"{message.html} {message.buttons}" for buyer in (ben, cleo) for message in buyer.chat.received]
    story.expect("The bot has led neither of them to a card page.", all(story.world.url not in each for each in shown))


CHAPTERS = [
    ("Offer", offer),
    ("Buy in Stars", buy_in_stars),
    ("Buy on the web", buy_on_the_web),
    ("Out of Stars", run_out_of_stars),
    ("Return in Stars", return_in_stars),
    ("The card fails", fail_by_card),
    ("Return by email", return_by_email),
]
