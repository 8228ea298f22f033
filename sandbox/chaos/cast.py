"""The chats, the offers and the people of a run."""

from sandbox.chaos.checker import Offer
from sandbox.chaos.members import Member
from sandbox.chaos.scene import Scene

# No name is part of another, or of anything else that the bot says.
NAMES = "Amara", "Bruno", "Chiara", "Dmitri", "Elif", "Farid", "Greta", "Hiro", "Ines", "Jonas", "Kofi", "Lucia"
OLD_TIMERS = "Olga", "Oskar"
WITH_TWO_OFFERS = 3


async def open_shop(scene: Scene) -> None:
    """Three offers over two chats, one under each policy. The account also sells something else."""
    world, dice, creator = scene.world, scene.dice, scene.world.creator
    channel, group = world.channel, world.telegram.add_chat("Study Hall", owner=creator.user, kind="supergroup")
    for chat in (channel, group):
        await creator.connects(chat)
    world.stripe.dashboard.sell_something_else()
    for (name, chats), interval, policy, debits in zip(
        {"Openings": (channel,), "Endgames": (group,), "Masterclass": (channel, group)}.items(),
        dice.sample(["Weekly", "Monthly", "Monthly"], 3),
        dice.sample(["Weave", "Fixed", "Stripe only"], 3),
        dice.sample(["Cards only", "once it clears", "at once"], 3),
        strict=True,
    ):
        scene.offers.append(Offer(name, chats, await creator.sells(name, *chats, price="9 usd", interval=interval)))
        await creator.takes_debits(debits)
        await creator.chooses_policy(policy, name)
        scene.timeline.note("Maya", f"sells {name}: {interval}, {policy}, debits: {debits}")


def gather(scene: Scene) -> list[Member]:
    scene.buyers += map(scene.world.add_buyer, NAMES)
    wanted = [scene.dice.sample(scene.offers, 2 if place < WITH_TWO_OFFERS else 1) for place in range(len(NAMES))]
    return [Member(scene, buyer, offer) for buyer, offers in zip(scene.buyers, wanted, strict=True) for offer in offers]


def seat_old_timers(scene: Scene) -> list[Member]:
    """They were there before the bot, and never pay."""
    old_timers = [Member(scene, scene.world.add_buyer(name), scene.dice.choice(scene.offers)) for name in OLD_TIMERS]
    for member in old_timers:
        for chat in scene.chats:
            chat.add(member.buyer.user)
    return old_timers
