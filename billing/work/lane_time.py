"""A lane can live ahead of real time. Whoever holds it reads that time from `Services.now`, and stores it.

Only `due_at` and leases stay in real time, because one worker compares them across all lanes.
"""

from contextvars import ContextVar
from datetime import datetime, timedelta

ahead = ContextVar("ahead", default=timedelta())
"""How far ahead the lane in hand is."""


def in_lane(real_moment: datetime) -> datetime:
    return real_moment + ahead.get()


def real(lane_moment: datetime) -> datetime:
    return lane_moment - ahead.get()
