"""A position for every switch of the stand-ins. A new switch is drawn too, or stops the run until it is listed here."""

from collections.abc import Sequence
from dataclasses import fields
from datetime import timedelta
from random import Random
from typing import Any, get_args

_POSITIONS: dict[str, Sequence[object]] = {
    "retry_days": [(), (1,), (3, 5, 7), (1, 2, 4, 6, 8, 10, 12, 14), (2, 6, 13, 20, 27)],
    "upcoming_days": [None, 3, 7],
    "finalization_error": [None],  # It would stop every renewal, so it comes and goes with the weather.
    "debit_days": [2, 5, 9],
    "confirm_limit": [4, 10, 50],
    "accounts_v2_access_blocked": [False],  # No creator could open an account.
    "review_minutes": [0, 30],
    "stale_reads_after_ban": [timedelta(), timedelta(seconds=3), timedelta(minutes=1)],
    "highest_single_price": [2500, 10_000],
    "charge_delay": [timedelta(), timedelta(seconds=2), timedelta(seconds=30)],
    "listing_delay": [timedelta(), timedelta(minutes=1), timedelta(hours=1)],
    "renewal_delay": [timedelta(), timedelta(hours=-20), timedelta(hours=1), timedelta(hours=20)],
    "renewal_retries": [0, 3, 10],
}


def flip(switches: Any, dice: Random) -> list[str]:
    """Give those that are now away from their defaults."""
    moved = []
    for switch in fields(switches):
        positions = _POSITIONS.get(switch.name) or ([False, True] if switch.type is bool else get_args(switch.type))
        setattr(switches, switch.name, position := dice.choice(positions))
        if position != switch.default:
            moved.append(f"{switch.name}={position}")
    return moved
