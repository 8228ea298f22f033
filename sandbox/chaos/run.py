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
from sandbox.chaos.moving import Move
from sandbox.chaos.narration import narrate
from sandbox.chaos.plot import Plot
from sandbox.chaos.scene import Scene
from sandbox.chaos.stage import Stage
from sandbox.chaos.stranger import Stranger
from sandbox.chaos.timeline import Timeline
from sandbox.chaos.weather import Weather
from sandbox.chaos.wire import Wire
from sandbox.world import days, hours

DAYS = 45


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


def simulate(template: Path, length_days: int, seed: int) -> Report:
    loop = SimulatedLoop()
    with TemporaryDirectory() as folder:
        run = Run(Stage(Path(folder), template, seed, loop), seed)
        with (
            seeded(seed, loop, run.wire.after_commit),
            run.reading_the_log(),
            asyncio.Runner(loop_factory=lambda: loop) as runner,
        ):
            runner.run(run.play(length_days))
    return Report(seed, Counter(run.scene.timeline.faults), run.violations, run.scene.timeline.lines)


class Run:
    """It ends at the first violation, since what follows one proves little."""

    def __init__(self, world: Stage, seed: int) -> None:
        self.scene = Scene(world, Random(seed), Timeline(world.clock))
        self.violations: list[Violation] = []
        self._world = world
        self._plot = Plot(self.scene)
        self.wire = Wire(self.scene, self._plot.race)

    async def play(self, length_days: int) -> None:
        scene, world = self.scene, self._world
        scene.timeline.note("Stripe", ", ".join(switches.flip(world.stripe.switches, scene.dice)))
        scene.timeline.note("Telegram", ", ".join(switches.flip(world.telegram.switches, scene.dice)))
        async with world.running():
            await cast.open_shop(scene)
            self._plot.members, self._plot.guests = cast.gather(scene), cast.invite_guests(scene)
            old_timers = cast.seat_old_timers(scene)
            move = Move(scene, self._plot.members, self._plot.guests, rival=old_timers[0])
            stranger = Stranger(scene, self._plot.members)
            narrate(scene)
            checker = Checker(
                world.clock, world.stripe, world.telegram, world.creator.user, scene.offers, scene.deeds, self._report
            )
            weather = Weather(scene, self.wire)
            self._plot.write(old_timers, move, stranger, weather, length_days)
            self.wire.calm = False
            await self._live(days(length_days), checker)
            if not self.violations:
                await self._converge(weather, checker)

    async def _converge(self, weather: Weather, checker: Checker) -> None:
        """The faults stop. Everyone then asks where they stand, which holds the bot to a date."""
        self.scene.timeline.note("over", "all faults")
        self.wire.calm = self.scene.calm = True
        weather.clear()
        for member in self._plot.members:
            member.returns()
        await self._live(days(2), checker)
        while not (self._world.is_up or self.violations):
            await self._live(days(1), checker)
        await self._plot.staff.lifts_holds()
        for buyer in self.scene.buyers:
            if not buyer.user.deleted:
                buyer.user.send("/status")
        for _ in range(3):
            await self._live(hours(4), checker)

    async def _live(self, span: timedelta, checker: Checker) -> None:
        scene, world = self.scene, self._world
        end = world.clock.now() + span
        await world.settle()
        while world.clock.now() < end and not self.violations:
            await world.step_toward(min(end, scene.next_at or end))
            for happening in scene.due():
                if inspect.isawaitable(under_way := happening()):
                    await under_way
                await world.settle()
            await self._plot.finish_races()
            for member in self._plot.members + self._plot.guests:
                await member.knocks()
            if world.is_up:
                checker.look()

    def _report(self, violation: Violation) -> None:
        if violation not in self.violations:
            self.violations.append(violation)
            self.scene.timeline.note("VIOLATED", f"{violation.promise}: {violation.what}")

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
            self.scene.timeline.note("log", " ".join(str(value) for name, value in line.items() if name != "exc_info"))
            if line.get("exc_info"):
                self._read_traceback()
        raise structlog.DropEvent

    def _read_traceback(self, *_: object, **__: object) -> None:
        if not self._world.dying:
            self._report(Violation(Promise.KEEPS_RUNNING, traceback.format_exc(limit=-4)))
