"""The chats, the offers and the people of a run."""

from sandbox.chaos.checker import Code, Offer
from sandbox.chaos.checker.evidence import DAY
from sandbox.chaos.members import Member
from sandbox.chaos.scene import Scene
from sandbox.world import Creator

# No name is part of another, or of anything else that the bot says.
NAMES = "Amara", "Bruno", "Chiara", "Dmitri", "Elif", "Farid", "Greta"
OLD_TIMERS = "Olga", "Oskar"
GUESTS = "Noor", "Pavel", "Quinn"
WITH_TWO_OFFERS = 3
TRIAL_DAYS = 7
_MORE_PLANS = {90: ("Yearly",), 7: ("Pass", "6"), 200: ("Lifetime",)}
"""By their price in dollars, with the answers that make them."""
_CODES = [(off, lasting) for off in ("50%", "100%") for lasting in ("First payment", "For ever")]


async def open_shop(scene: Scene) -> None:
    """Three offers over two chats, one under each policy. The account also sells something else."""
    world, dice, creator = scene.world, scene.dice, scene.world.creator
    channel, group = world.channel, world.telegram.add_chat("Study Hall", owner=creator.user, kind="supergroup")
    for chat in (channel, group):
        await creator.connects(chat)
    world.stripe.dashboard.sell_something_else()
    for (name, chats), interval, policy, debits, (off, lasting), trial in zip(
        {"Openings": (channel,), "Endgames": (group,), "Masterclass": (channel, group)}.items(),
        dice.sample(["Weekly", "Monthly", "Monthly"], 3),
        dice.sample(["Weave", "Fixed", "Stripe only"], 3),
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
        scene.timeline.note("Maya", f"sells {name}: {terms}, also at {prices}")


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
    scene.buyers += map(scene.world.add_buyer, NAMES)
    wanted = [scene.dice.sample(scene.offers, 2 if place < WITH_TWO_OFFERS else 1) for place in range(len(NAMES))]
    return [Member(scene, buyer, offer) for buyer, offers in zip(scene.buyers, wanted, strict=True) for offer in offers]


def invite_guests(scene: Scene) -> list[Member]:
    """They come by a gift or an outside payment, so Stripe may never hear of them."""
    guests, offer = [scene.world.add_buyer(name) for name in GUESTS], scene.dice.choice(scene.offers)
    scene.buyers += guests
    for guest in guests:
        guest.user.send("/start")
    return [Member(scene, guest, offer) for guest in guests]


def seat_old_timers(scene: Scene) -> list[Member]:
    """They were there before the bot, and never pay."""
    old_timers = [Member(scene, scene.world.add_buyer(name), scene.dice.choice(scene.offers)) for name in OLD_TIMERS]
    for member in old_timers:
        for chat in scene.chats:
            chat.add(member.buyer.user)
    return old_timers
