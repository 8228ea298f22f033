"""The months before the demo opens, lived through the real product: Maya's first channel, and its members."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

from sandbox.world import Buyer, World, days

LENGTH = days(100)
CHANNEL = "Tactics Daily"
Deed = Callable[[Buyer], Awaitable[object]]


def card_says(code: str) -> Deed:
    async def deed(buyer: Buyer) -> None:
        buyer.card.declines(code)

    return deed


def cancels(reason: str) -> Deed:
    async def deed(buyer: Buyer) -> None:
        await buyer.cancels()
        await buyer.presses(reason)

    return deed


async def gets_paid(buyer: Buyer) -> None:
    buyer.card.works()


async def blocks_the_bot(buyer: Buyer) -> None:
    buyer.user.block()


@dataclass(frozen=True)
class Life:
    """Days count from the start. They leave room for months of any length."""

    name: str
    joins_on: int
    source: str = ""
    deeds: Mapping[int, Deed] = field(default_factory=dict)


NO_FUNDS, EXPIRED = card_says("insufficient_funds"), card_says("expired_card")
LIVES = (
    Life("Aiko", 0, "youtube"),
    Life("Bruno", 0, "", {40: cancels("costs too much")}),
    Life("Carmen", 7, "youtube", {14: NO_FUNDS, 40: gets_paid}),
    Life("Dmitri", 14, "newsletter", {52: EXPIRED, 79: Buyer.replaces_card}),
    Life("Elif", 14, "youtube", {52: cancels("do not use it")}),
    Life("Farid", 21, "instagram", {59: NO_FUNDS}),
    Life("Greta", 28, "newsletter", {66: cancels("costs too much")}),
    Life("Hugo", 40, "instagram", {52: EXPIRED, 59: blocks_the_bot}),
    Life("Ines", 33, "youtube"),
    Life("Jonas", 52, "newsletter", {59: NO_FUNDS, 84: gets_paid}),
    Life("Kofi", 59, "youtube"),
    Life("Lena", 66, "instagram", {79: NO_FUNDS}),
    Life("Mateo", 79, "youtube"),
    Life("Nadia", 79, "newsletter"),
    Life("Omar", 86, "youtube"),
    Life("Priya", 93, ""),
)


async def live_through(world: World) -> list[Buyer]:
    """It takes `LENGTH` on the world's clock. Gives everyone who bought."""
    began, channel = world.clock.now(), world.telegram.add_chat(CHANNEL, owner=world.creator.user)
    await world.creator.connects(channel)
    link = await world.creator.sells(CHANNEL, channel, price="€12")
    buyers = [world.add_buyer(life.name) for life in LIVES]
    events = [event for life, buyer in zip(LIVES, buyers, strict=True) for event in _events(life, buyer, link)]
    for day, happen in sorted(events, key=lambda event: event[0]):
        await world.pass_to(began + days(day))
        await happen()
    await world.pass_to(began + LENGTH)
    return buyers


def _events(life: Life, buyer: Buyer, link: str) -> Iterator[tuple[int, Callable[[], Awaitable[object]]]]:
    yield life.joins_on, partial(buyer.joins, f"{link}-{life.source}" if life.source else link)
    yield from ((day, partial(deed, buyer)) for day, deed in life.deeds.items())
