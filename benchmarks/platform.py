"""200 creators' bots in one process. One creator's renewals all fail, while another's buyers pay."""

import time
from dataclasses import replace
from pathlib import Path

from benchmarks import founding, storm
from benchmarks.figures import Figure, Key, Sizes, Spoiled
from benchmarks.processes import until
from benchmarks.stage import Stage
from benchmarks.storm import Storm
from sandbox.world import Buyer, Shop

CREATORS = 200


class Platform(Stage):
    """Each creator has their own account and bot. Newcomers go to the first, and the members are the second one's."""

    shops: list[Shop]
    telegram_mode = "polling"

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, platform="anyone")

    async def open_for_business(self, interval: str) -> None:
        await self.creator.says("/platform")
        await self.creator.presses("Usual fee")
        await self.creator.says("5")
        calm = await Shop.opened(self.add_creator("Yuki"), "Yoga Club", own_bot=True)
        stormy = await Shop.opened(self.add_creator("Joao"), "Jazz Notes", own_bot=True)
        self.shops, self.link = [calm, stormy], calm.link
        self.first_member = stormy.customer(self.add_buyer("Ben"))
        await self.first_member.joins(await stormy.creator.sells("Jazz Plus", stormy.channel, interval=interval))

    def add_newcomer(self) -> Buyer:
        return self.shops[0].customer(super().add_newcomer())

    async def fill_up(self) -> None:
        await self.start()
        self.shops += [await founding.found(self, f"Club {number:03}") for number in range(len(self.shops), CREATORS)]
        await self.stop()


async def measure(sizes: Sizes) -> list[Figure]:
    storms, memories = zip(*[await _run(sizes.renewals_failing) for _ in range(sizes.storms)], strict=True)
    invites, drain = storm.invite_p99(Key.NEIGHBOUR_INVITE_P99_MS, storms), storm.drain(storms)
    details = invites.details | {f"storm_{name}": value for name, value in drain.details.items()}
    return [replace(invites, details=details, fair=drain.fair), max(memories, key=lambda memory: memory.value)]


async def _run(renewals: int) -> tuple[Storm, Figure]:
    async with Platform.set_up() as stage:
        brewing = await storm.brew(stage, renewals)
        await stage.fill_up()
        async with stage.serve() as serve:
            await until(lambda: all(shop.bot.updates.is_polled for shop in stage.shops))
            at_rest_mb = serve.peak_mb
            weathered = await storm.let_loose(stage, serve, brewing)
            began = time.monotonic()
            await call_roll(stage.shops)
            details = {"bots": len(stage.shops), "at_rest_mb": at_rest_mb, "answers_seconds": time.monotonic() - began}
            return weathered, Figure(Key.PLATFORM_RSS_MB, serve.peak_mb, details)


async def call_roll(shops: list[Shop], patience_seconds: float = 60) -> None:
    """A visitor opens every shop's link at once, and each bot must show them its own offer."""
    visitor, give_up_at = shops[0].creator.world.add_buyer("Vera"), time.monotonic() + patience_seconds
    for shop in shops:
        shop.customer(visitor).chat.open(shop.link)

    def silent() -> list[Shop]:
        return [shop for shop in shops if not shop.customer(visitor).told(shop.channel.title)]

    await until(lambda: not silent() or time.monotonic() >= give_up_at)
    if silent():
        raise Spoiled(f"{len(silent())} of {len(shops)} bots did not show their offer.")
