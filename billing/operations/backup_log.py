"""When the last backup was made, and whose turn it is to make the daily one."""

from datetime import datetime, timedelta

from billing.records import walls
from billing.records.database import atomic, change
from billing.records.models import BackupLog, Offer

TURN = timedelta(hours=1)
"""How long a daily backup that failed, or whose process died, waits for the next try."""


async def last_backup_at() -> datetime | None:
    """Daily or by hand. A daily one counts once it has been delivered."""
    return (await _log()).made_at


async def daily_is_due(now: datetime) -> bool:
    """One for each date in UTC, from the day that there is an offer to lose."""
    log = await _log()
    made_today = log.daily_made_at is not None and log.daily_made_at.date() == now.date()
    in_hand = log.daily_begun_at is not None and abs(now - log.daily_begun_at) < TURN
    with walls.lifted():
        return not (made_today or in_hand) and await Offer.exists()


@atomic
async def take_turn(now: datetime) -> bool:
    """Of all the processes that ask, one is told yes."""
    if is_due := await daily_is_due(now):
        await _note(daily_begun_at=now)
    return is_due


async def note_daily(made_at: datetime) -> None:
    await _note(made_at=made_at, daily_made_at=made_at)


async def note_by_hand(made_at: datetime) -> None:
    await _note(made_at=made_at)


async def _log() -> BackupLog:
    return await BackupLog.first() or BackupLog()


@atomic
async def _note(**moments: datetime) -> None:
    await change(await BackupLog.first() or await BackupLog.create(), **moments)
