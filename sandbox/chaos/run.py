"""One run, from its seed to its report."""

import asyncio
import inspect
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NoReturn
from unittest.mock import patch

import structlog
from structlog.typing import EventDict

from billing.records import database
from sandbox.chaos import cast, switches
from sandbox.chaos.checker import Checker, Promise, Violation
from sandbox.chaos.determinism import seeded
from sandbox.chaos.loop import SimulatedLoop
from sandbox.chaos.market.plot import MarketPlot
from sandbox.chaos.narration import narrate
from sandbox.chaos.overseer import Overseer
from sandbox.chaos.plot import Plot
from sandbox.chaos.scene import Backdrop, Scene
from sandbox.chaos.stage import Stage
from sandbox.chaos.tenant import Tenant
from sandbox.chaos.timeline import Timeline
from sandbox.chaos.weather import Weather
from sandbox.chaos.wire import Call, Wire
from sandbox.world import days, hours

DAYS = 45
MARKET_STRETCH = 2
"""A market that is alone runs this many times as long, since Stars renew only every 30 days."""


@dataclass(frozen=True)
class Report:
    seed: int
    faults: Counter[str]
    violations: list[Violation]
    timeline: list[str]


@contextmanager
def empty_database() -> Iterator[Path]:
    """Migrated once, for any number of runs."""

    async def migrate(path: Path) -> None:
        async with database.opened(f"sqlite://{path}"):
            pass

    with TemporaryDirectory() as folder, asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        runner.run(migrate(path := Path(folder, "empty.sqlite3")))
        yield path


def is_on_a_platform(seed: int) -> bool:
    return seed % 3 == 0


def has_a_market(seed: int) -> bool:
    return seed % 5 == 0


def simulate(template: Path, length_days: int, seed: int) -> Report:
    loop, settings = SimulatedLoop(), {"platform": "anyone"} if is_on_a_platform(seed) else {}
    with TemporaryDirectory() as folder:
        run = Run(Stage(Path(folder), template, seed, loop, mail=has_a_market(seed), **settings), seed)
        with (
            seeded(seed, loop, run.wire.after_commit),
            run.reading_the_log(),
            asyncio.Runner(loop_factory=lambda: loop) as runner,
        ):
            runner.run(run.play(length_days))
    return Report(seed, Counter(run.backdrop.timeline.faults), run.violations, run.backdrop.timeline.lines)


class Run:
    """It ends at the first violation, since what follows one proves little."""

    def __init__(self, world: Stage, seed: int) -> None:
        self.backdrop = Backdrop(world=world, dice=Random(seed), timeline=Timeline(world.clock))
        self.violations: list[Violation] = []
        self.wire = Wire(self.backdrop, self._race)
        self._world = world
        self._on_a_platform = is_on_a_platform(seed)
        self._has_a_market = has_a_market(seed)
        self._plots: list[Plot | MarketPlot] = []
        self._checkers: list[Checker] = []

    async def play(self, length_days: int) -> None:
        backdrop, world = self.backdrop, self._world
        backdrop.timeline.note("Stripe", ", ".join(switches.flip(world.stripe.switches, backdrop.dice)))
        for of_telegram in (world.telegram.switches, world.telegram.token_switches):
            backdrop.timeline.note("Telegram", ", ".join(switches.flip(of_telegram, backdrop.dice)))
        if self._has_a_market:
            backdrop.timeline.note("Telegram", ", ".join(switches.flip(world.telegram.star_switches, backdrop.dice)))
            length_days *= 1 if self._on_a_platform else MARKET_STRETCH
        async with world.running():
            await cast.open_shops(backdrop, on_a_platform=self._on_a_platform, with_a_market=self._has_a_market)
            moving_in = backdrop.dice.choice(backdrop.scenes)
            self._plots = [
                MarketPlot(scene) if scene.shop.is_a_market else Plot(scene, moves_in=scene is moving_in)
                for scene in backdrop.scenes
            ]
            narrate(backdrop)
            self._checkers = list(map(self._checker_of, backdrop.scenes))
            weather = Weather(backdrop, self.wire)
            await self._write(weather, length_days)
            self.wire.calm = False
            await self._live(days(length_days))
            if not self.violations:
                await self._converge(weather)

    async def _write(self, weather: Weather, length_days: int) -> None:
        """At most one creator goes, so that every run has a shop that stays."""
        backdrop = self.backdrop
        if tenants := [scene for scene in backdrop.scenes if scene.shop.account_id]:
            overseer, going = Overseer(backdrop, tenants), backdrop.dice.choice(tenants)
            await overseer.sets_the_usual_fee()
            overseer.plan(length_days)
            for scene in tenants:
                Tenant(scene).plan(length_days, may_go=scene is going and not scene.shop.is_a_market)
        for plot in self._plots:
            plot.write(length_days)
        weather.plan(length_days)
        for _ in range(length_days // 6):
            backdrop.sometime(lambda: self._world.stripe.bank.settle(succeeds=backdrop.chance(0.6)), 0, length_days)

    async def _converge(self, weather: Weather) -> None:
        """The faults stop. Everyone then asks where they stand, which holds the bot to a date."""
        self.backdrop.timeline.note("over", "all faults")
        self.wire.calm = self.backdrop.agenda.calm = True
        weather.clear()
        for plot in self._plots:
            for member in plot.members:
                member.returns()
        await self._live(days(2))
        while not (self._world.is_up or self.violations):
            await self._live(days(1))
        for plot in self._plots:
            await plot.staff.lifts_holds()
        for scene in self.backdrop.scenes:
            for buyer in scene.buyers:
                if not buyer.user.deleted:
                    buyer.chat.send("/status")
        for _ in range(3):
            await self._live(hours(4))

    async def _live(self, span: timedelta) -> None:
        agenda, world = self.backdrop.agenda, self._world
        end = world.clock.now() + span
        await world.settle()
        while world.clock.now() < end and not self.violations:
            await world.step_toward(min(end, agenda.next_at or end))
            for happening in agenda.due(world.clock.now):
                if inspect.isawaitable(under_way := happening()):
                    await under_way
                await world.settle()
            for plot in self._plots:
                await plot.finish_races()
                for member in plot.members + plot.guests:
                    await member.knocks()
            for checker in self._checkers if world.is_up else ():
                checker.look()

    def _checker_of(self, scene: Scene) -> Checker:
        world, others = self._world, [each.shop for each in scene.scenes if each is not scene]
        operator = world.creator.user
        return Checker(
            world.clock,
            world.stripe,
            world.telegram,
            world.mail,
            operator,
            scene.shop,
            others,
            scene.deeds,
            self._report,
        )

    def _race(self, call: Call) -> bool:
        return any(plot.race(call) for plot in self._plots)

    def _report(self, violation: Violation) -> None:
        if violation not in self.violations:
            self.violations.append(violation)
            self.backdrop.timeline.note("VIOLATED", f"{violation.promise}: {violation.what}")

    @contextmanager
    def reading_the_log(self) -> Iterator[None]:
        """Doorkeep survives its own bugs and logs them, so a traceback counts as a violation."""
        before = structlog.get_config()["processors"]
        structlog.configure(processors=[self._read_line])
        try:
            with patch("aiohttp.log.server_logger.exception", self._read_traceback):
                yield
        finally:
            structlog.configure(processors=before)

    def _read_line(self, _logger: object, _level: str, line: EventDict) -> NoReturn:
        if not self._world.dying:
            self.backdrop.timeline.note(
                "log", " ".join(str(value) for name, value in line.items() if name != "exc_info")
            )
            if line.get("exc_info"):
                self._read_traceback()
        raise structlog.DropEvent

    def _read_traceback(self, *_: object, **__: object) -> None:
        if not self._world.dying:
            self._report(Violation(Promise.KEEPS_RUNNING, traceback.format_exc(limit=-4)))
