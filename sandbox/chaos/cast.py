"""The shops, the offers and the people of a run."""

from itertools import chain, repeat
from typing import NamedTuple

from sandbox.chaos import switches
from sandbox.chaos.checker import Code, Deeds, Offer, Shop
from sandbox.chaos.checker.evidence import DAY
from sandbox.chaos.checker.market.purses import PASS_DAYS
from sandbox.chaos.members import Member
from sandbox.chaos.scene import Backdrop, Scene
from sandbox.stripe.views import AccountView
from sandbox.telegram import Chat
from sandbox.telegram.bots import Bot
from sandbox.world import Creator, hours


class Trade(NamedTuple):
    channel: str
    group: str
    offers: tuple[str, str, str]


# No name is part of another, or of anything else that the bot says.
HOUSE = Trade("Chess Lab", "Study Hall", ("Openings", "Endgames", "Masterclass"))
TENANTS = {
    "Yuki": Trade("Yoga Club", "Mat Room", ("Sunrise", "Breathing", "Retreat")),
    "Tomas": Trade("Jazz Notes", "Jam Cellar", ("Scales", "Ballads", "Bebop")),
    "Wanda": Trade("Bake House", "Oven Talk", ("Sourdough", "Pastry", "Banquet")),
}
NAMES = "Amara", "Bruno", "Chiara", "Dmitri", "Elif", "Farid", "Greta"
OLD_TIMERS = "Olga", "Oskar"
GUESTS = "Noor", "Pavel", "Quinn"
BUYERS_IN_A_SHOP = {1: 7, 2: 4, 3: 4}
"""By the number of shops. Any two have a buyer in common."""
TRIAL_DAYS = 7
_MORE_PLANS = {90: ("Yearly",), 7: ("Pass", str(PASS_DAYS)), 200: ("Lifetime",)}
"""By their price in dollars, with the answers that make them."""
_POLICIES = "Weave", "Fixed", "Stripe only"
_CODES = [(off, lasting) for off in ("50%", "100%") for lasting in ("First payment", "For ever")]


async def open_shops(backdrop: Backdrop, *, on_a_platform: bool, with_a_market: bool) -> None:
    """A platform has creators on the shared bot and on their own, and its operator sometimes sells too.

    The first shop is the market, since its bot is always its creator's own.
    """
    world, dice = backdrop.world, backdrop.dice
    tenants, house_sells = dice.choice([(2, False), (2, True), (3, False)]) if on_a_platform else (0, True)
    openers = chain([_open_market] if with_a_market else [], repeat(_open_shop))
    if house_sells:
        await next(openers)(backdrop, world.creator, world.stripe, world.telegram.bot, HOUSE)
    own_bots = (True, False, backdrop.chance(0.5))[:tenants]
    for (name, trade), own_bot in zip(TENANTS.items(), own_bots, strict=False):
        creator = world.add_creator(name)
        await creator.enrols()
        account = await creator.opens_stripe_account()
        await world.pass_time(hours(1))  # For Stripe's review.
        backdrop.timeline.note("Stripe", f"for {name}: {', '.join(switches.flip(account.switches, dice))}")
        bot = await creator.brings_bot(trade.channel) if own_bot else world.telegram.bot
        await next(openers)(backdrop, creator, account, bot, trade)


async def _open_shop(backdrop: Backdrop, creator: Creator, stripe: AccountView, bot: Bot, trade: Trade) -> None:
    """Three offers over two chats, one under each policy. The account also sells something else."""
    dice, channel = backdrop.dice, _channel(backdrop, creator, trade)
    group = backdrop.world.telegram.add_chat(trade.group, owner=creator.user, kind="supergroup")
    scene = await _set_scene(backdrop, creator, Shop(creator.user, stripe, bot, [channel, group]))
    stripe.dashboard.sell_something_else()
    for name, chats, interval, policy, debits, (off, lasting), trial in zip(
        trade.offers,
        [(channel,), (group,), (channel, group)],
        dice.sample(["Weekly", "Monthly", "Monthly"], 3),
        dice.sample(_POLICIES, 3),
        dice.sample(["Cards only", "once it clears", "at once"], 3),
        dice.sample(_CODES, 3),
        dice.sample([True, False, False], 3),
        strict=True,
    ):
        link = await creator.sells(name, *chats, price="9 usd", interval=interval)
        await creator.takes_debits(debits)
        if trial:
            await _gives_a_trial(creator, name)
        prices = dice.sample(list(_MORE_PLANS), 2)
        await _adds_plans(creator, name, prices)
        await creator.chooses_policy(policy, name)
        code = await _makes_code(creator, name, off, lasting, limit=dice.choice([1, 2]))
        cents = tuple(100 * price for price in (9, *prices))
        scene.offers.append(Offer(name, chats, link, cents, code, TRIAL_DAYS * DAY if trial else 0))
        terms = f"{interval}, {policy}, debits: {debits}, trial: {trial}, code: {off} {lasting} for {code.limit}"
        scene.timeline.note(str(creator), f"sells {name}: {terms}, also at {prices}")


async def _open_market(backdrop: Backdrop, creator: Creator, stripe: AccountView, bot: Bot, trade: Trade) -> None:
    """One offer, by the month or as a pass."""
    channel, name = _channel(backdrop, creator, trade), trade.offers[0]
    scene = await _set_scene(backdrop, creator, Shop(creator.user, stripe, bot, [channel], is_a_market=True))
    policy, ways = scene.dice.choice(_POLICIES), scene.dice.choice(["Both", "Both", "Stars only"])
    link = await creator.sells(name, channel, price="9 usd")
    await creator.takes_stars("500", "Both", name)
    await _adds_plans(creator, name, [7])
    await creator.takes_stars("100", ways, name)
    await creator.chooses_policy(policy, name)
    scene.offers.append(Offer(name, (channel,), link, (900, 700), Code("", link, limit=0), trial_length=0))
    scene.timeline.note(str(creator), f"sells {name}: {policy}, {ways}")


def _channel(backdrop: Backdrop, creator: Creator, trade: Trade) -> Chat:
    world = backdrop.world
    return world.channel if trade is HOUSE else world.telegram.add_chat(trade.channel, owner=creator.user)


async def _set_scene(backdrop: Backdrop, creator: Creator, shop: Shop) -> Scene:
    scene = Scene(**vars(backdrop), creator=creator, shop=shop, deeds=Deeds(not_knocking=backdrop.away))
    backdrop.scenes.append(scene)
    for chat in shop.chats:
        await creator.at(shop.bot).connects(chat)
    return scene


async def _gives_a_trial(creator: Creator, offer: str) -> None:
    await _opens_offer(creator, offer, "Free trial")
    await creator.presses(f"{TRIAL_DAYS} days")


async def _adds_plans(creator: Creator, offer: str, prices: list[int]) -> None:
    for price in prices:
        kind, *length = _MORE_PLANS[price]
        await _opens_offer(creator, offer, "Plans")
        await creator.presses("Add a plan")
        await creator.says(f"{price} usd")
        await creator.presses(kind)
        for answer in length:
            await creator.says(answer)
        await creator.presses("Save")


async def _makes_code(creator: Creator, offer: str, off: str, lasting: str, limit: int) -> Code:
    if "Which offer" in await creator.says("/promo"):
        await creator.presses(offer)
    await creator.presses("New code")
    for answer in ("FRIEND", off, lasting, str(limit), "Never expires"):
        await creator.says(answer)
    await creator.presses("Save")
    return Code("FRIEND", (await creator.presses("Copy the link", creator.last)).copied or "", limit)


async def _opens_offer(creator: Creator, offer: str, button: str) -> None:
    await creator.says("/offers")
    await creator.presses(offer)
    await creator.presses(button)


def gather(scene: Scene) -> list[Member]:
    """Up to half of them want two offers."""
    names = scene.dice.sample(NAMES, BUYERS_IN_A_SHOP[len(scene.scenes)])
    scene.buyers += map(scene.meet, names)
    wanted = [scene.dice.sample(scene.offers, 2 if place < len(names) // 2 else 1) for place in range(len(names))]
    return [Member(scene, buyer, offer) for buyer, offers in zip(scene.buyers, wanted, strict=True) for offer in offers]


def invite_guests(scene: Scene) -> list[Member]:
    """They come by a gift or an outside payment, so Stripe may never hear of them."""
    guests, offer = [scene.meet(name) for name in GUESTS], scene.dice.choice(scene.offers)
    scene.buyers += guests
    for guest in guests:
        guest.chat.send("/start")
    return [Member(scene, guest, offer) for guest in guests]


def seat_old_timers(scene: Scene) -> list[Member]:
    """They were there before the bot, and never pay."""
    old_timers = [Member(scene, scene.meet(name), scene.dice.choice(scene.offers)) for name in OLD_TIMERS]
    for member in old_timers:
        for chat in scene.chats:
            chat.add(member.buyer.user)
    return old_timers
