"""Everything that billing's functions are given to work with."""

import asyncio
from dataclasses import dataclass, field
from datetime import datetime

from billing.adopting.values import Herald, OwnSales
from billing.figures.values import Reporter
from billing.links import Links
from billing.ports import Clock, Collector, Door, Mailer, Messenger
from billing.rehearsal.values import Prompter, StageClocks
from billing.throttle import Throttle
from billing.work.lane_time import in_lane


@dataclass(frozen=True)
class Services:
    installation_id: str
    bot_id: int
    clock: Clock
    collector: Collector
    door: Door
    messenger: Messenger
    reporter: Reporter
    own_sales: OwnSales
    herald: Herald
    mailer: Mailer | None
    links: Links
    test_clocks: StageClocks
    prompter: Prompter
    work_arrived: asyncio.Event = field(default_factory=asyncio.Event)
    hurried: dict[str, None] = field(default_factory=dict)
    """The lanes that someone is waiting on, in the order that they came."""
    urgent_work: set[asyncio.Task[None]] = field(default_factory=set)
    """What the worker has in hand that someone is waiting for."""
    throttle: Throttle = field(default_factory=Throttle)

    def now(self) -> datetime:
        """In the time of the lane that is held, if one is. `clock` has the real time."""
        return in_lane(self.clock.now())
