"""Everything that billing's functions are given to work with."""

import asyncio
from dataclasses import dataclass, field
from datetime import datetime

from billing.links import Links
from billing.ports import Clock, Collector, Door, Mailer, Messenger
from billing.throttle import Throttle


@dataclass(frozen=True)
class Services:
    installation_id: str
    bot_id: int
    clock: Clock
    collector: Collector
    door: Door
    messenger: Messenger
    mailer: Mailer | None
    links: Links
    work_arrived: asyncio.Event = field(default_factory=asyncio.Event)
    hurried: dict[str, None] = field(default_factory=dict)
    """The lanes that someone is waiting on, in the order that they came."""
    throttle: Throttle = field(default_factory=Throttle)

    def now(self) -> datetime:
        return self.clock.now()
