"""Everything that billing's functions are given to work with."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from billing.adopting.values import OwnSales
from billing.links import Links
from billing.platform.values import CreatorView, Platform
from billing.ports import Clock, Collector, Door, Mailer, Messenger, Office
from billing.rehearsal.values import StageClocks
from billing.stars.values import Till
from billing.throttle import Throttle
from billing.work.lane_time import in_lane


@dataclass(frozen=True)
class Shared:
    """The same for every creator that this process serves."""

    installation_id: str
    clock: Clock
    platform: Platform
    outfit: Callable[[Shared, CreatorView], Services]
    work_arrived: asyncio.Event = field(default_factory=asyncio.Event)
    hurried: dict[str, int] = field(default_factory=dict)
    """The lanes that someone is waiting on, in the order that they came, with the creator of each."""
    urgent_work: set[asyncio.Task[None]] = field(default_factory=set)
    """What the worker has in hand that someone is waiting for."""
    throttle: Throttle = field(default_factory=Throttle)

    def now(self) -> datetime:
        """In the time of the lane that is held, if one is. `clock` has the real time."""
        return in_lane(self.clock.now())


@dataclass(frozen=True, kw_only=True)
class Services(Shared):
    """One creator's. Their buyers and chats are reached by their bot, and their team by the shared one."""

    creator: CreatorView
    """As they were when this piece of work began."""
    bot_id: int
    links: Links
    collector: Collector
    own_sales: OwnSales
    test_clocks: StageClocks
    till: Till
    door: Door
    messenger: Messenger
    mailer: Mailer | None
    office: Office
