"""The story of a platform: two creators, each with a Stripe account and a bot, and one buyer in common."""

from sandbox.tour.story import Telling
from sandbox.world import Buyer, Shop, World, days
from sandbox.world.people import Card

USUAL_PERCENT, JOAOS_PERCENT = 5, 10


class TwoShops(Telling):
    yoga: Shop
    jazz: Shop
    at_yoga: Buyer
    at_jazz: Buyer

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.maya = world.creator
        self.yuki, self.joao = (world.add_creator(name) for name in ("Yuki", "Joao"))
        self.ben = world.add_buyer("Ben")

    def fees_from(self, shop: Shop) -> int:
        """As the platform's own account has them."""
        return sum(
            fee["amount"] for fee in self.world.stripe.all("application_fee") if fee["account"] == shop.stripe.id
        )


async def open_shops(story: TwoShops) -> None:
    maya = story.maya
    story.tell(f"Maya runs a platform that anyone may sell on. She sets its fee at {USUAL_PERCENT}%.")
    with story.timeline.offstage():
        await maya.says("/platform")
        await maya.presses("Usual fee")
    await maya.says(str(USUAL_PERCENT))

    yoga = story.yoga = await _open_yoga_club(story)

    story.tell(f"Joao does the same for Jazz Notes, and Maya gives him a fee of his own: {JOAOS_PERCENT}%.")
    with story.timeline.offstage():
        jazz = story.jazz = await Shop.opened(story.joao, "Jazz Notes", own_bot=True, price="€12")
        await maya.says("/platform")
        await maya.presses("Joao")
        await maya.presses("Set their fee")
    await maya.says(str(JOAOS_PERCENT))
    for shop in (yoga, jazz):
        sells = f"{shop.creator} sells through @{shop.bot.username}, on the account {shop.stripe.id}."
        story.expect(sells, shop.bot.username in shop.link and len(shop.stripe.all("price")) == 1)


async def _open_yoga_club(story: TwoShops) -> Shop:
    yuki = story.yuki
    story.tell("Yuki becomes a creator with /sell, and fills in Stripe's form for an account of her own.")
    with story.timeline.offstage():
        await yuki.enrols()
        account = await yuki.opens_stripe_account()
    story.expect("She is told that it can take cards.", "can take cards" in await yuki.says("/stripe"))

    story.tell("She makes a bot in @BotFather, and pastes its token.")
    bot = await yuki.brings_bot("Yoga Club")
    story.expect("The token is gone from the chat.", all(bot.token not in each.text for each in yuki.chat.messages))

    story.tell("In that bot she connects her channel, Yoga Club. Then she puts it on sale.")
    channel = story.world.telegram.add_chat("Yoga Club", owner=yuki.user)
    await yuki.at(bot).connects(channel)
    with story.timeline.offstage():
        return Shop(yuki, account, bot, channel, await yuki.sells("Yoga Club", channel, price="€20"))


async def buy(story: TwoShops) -> None:
    ben, yoga, jazz = story.ben, story.yoga, story.jazz
    at_yoga, at_jazz = story.at_yoga, story.at_jazz = yoga.customer(ben), jazz.customer(ben)
    story.tell("Ben subscribes to Jazz Notes.")
    await at_jazz.joins(jazz.link)
    story.expect("Ben is in Jazz Notes, and not in Yoga Club.", ben in jazz.channel and ben not in yoga.channel)

    story.tell("Nine days later he subscribes to Yoga Club, with another card.")
    await story.world.pass_time(days(9))
    at_yoga.card = Card(story.world)
    await at_yoga.joins(yoga.link)
    story.expect("Ben is in both.", ben in jazz.channel and ben in yoga.channel)
    story.expect(
        "He has paid each creator once, on their own account.", len(at_yoga.payments) == len(at_jazz.payments) == 1
    )
    story.expect("Nothing was charged on the platform's account.", not story.world.stripe.all("charge"))


async def fail(story: TwoShops) -> None:
    at_yoga, at_jazz, heard = story.at_yoga, story.at_jazz, len(story.at_yoga.chat.received)
    story.tell("When Jazz Notes renews, the account behind that card is empty.")
    at_jazz.card.declines("insufficient_funds")
    await story.pass_to_renewal_of(at_jazz)
    story.expect("Joao's bot tells Ben why at once.", "not enough funds" in at_jazz.last.text)
    story.expect("Yuki's bot says nothing.", len(at_yoga.chat.received) == heard)


async def remove(story: TwoShops) -> None:
    ben, at_yoga = story.ben, story.at_yoga
    story.tell("Ben does nothing for a week.")
    await story.world.pass_time(days(7))
    story.expect("He had a last warning.", story.at_jazz.told("Last reminder"))
    story.expect("He is removed from Jazz Notes.", story.jazz.channel.status(ben.user) == "kicked")
    story.expect("He is still in Yoga Club.", ben in story.yoga.channel)

    story.tell("While he is out of Jazz Notes, Yoga Club renews.")
    await story.pass_to_renewal_of(at_yoga)
    await at_yoga.says("/status")
    story.expect("Yuki is paid as usual.", len(at_yoga.payments) == 2 and not at_yoga.declines)
    story.expect("Paying her does not let him into Jazz Notes.", ben not in story.jazz.channel)


async def come_back(story: TwoShops) -> None:
    ben, at_yoga, at_jazz = story.ben, story.at_yoga, story.at_jazz
    at_yoga_before = at_yoga.subscription
    story.tell("The next day, Ben pays Joao with a new card and taps his link.")
    await story.world.pass_time(days(1))
    await at_jazz.replaces_card()
    await at_jazz.opens_latest_invite()
    story.expect("Ben is in both again.", ben in story.jazz.channel and ben in story.yoga.channel)
    story.expect("He has paid Joao for two months, once each.", len(at_jazz.payments) == 2)
    story.expect("His subscription to Yoga Club is untouched.", at_yoga.subscription == at_yoga_before)
    story.expect("Neither bot has named the other's channel.", not (at_yoga.told("Jazz") or at_jazz.told("Yoga")))
    story.expect("Yuki has heard nothing of Jazz Notes.", not story.yuki.told("Jazz"))
    story.expect("The platform's own bot has never written to Ben.", not ben.chat.received)


async def fees(story: TwoShops) -> None:
    story.tell("Stripe has moved the platform's share of each payment to Maya's account.")
    for shop, percent in ((story.yoga, USUAL_PERCENT), (story.jazz, JOAOS_PERCENT)):
        paid, taken = sum(each["amount"] for each in shop.customer(story.ben).payments), story.fees_from(shop)
        claim = f"Of the {_euros(paid)} paid to {shop.creator}, the platform took {percent}%: {_euros(taken)}."
        story.expect(claim, taken * 100 == paid * percent)

    story.tell("Maya looks at her platform.")
    since = story.world.clock.unix() - days(30).total_seconds()
    lately = _euros(sum(fee["amount"] for fee in story.world.stripe.all("application_fee") if fee["created"] > since))
    shown = await story.maya.says("/platform")
    story.expect(f"Her fees for the last 30 days are Stripe's: {lately}.", f"Your fees on that: {lately}" in shown)


def _euros(cents: int) -> str:
    return f"€{cents / 100:.2f}"


CHAPTERS = [
    ("Open", open_shops),
    ("Buy", buy),
    ("Fail", fail),
    ("Remove", remove),
    ("Return", come_back),
    ("Fees", fees),
]
