"""This installation's identity, its owners, and the times when it was down."""

import secrets
from collections.abc import Collection
from datetime import datetime, timedelta

from billing import people
from billing.records.database import atomic
from billing.records.models import Creator, Installation, Lease, Outage, Owner, Seat
from billing.rules.seats import Wanted
from billing.services import Services
from billing.work.due import wake

HEARTBEAT = timedelta(minutes=1)
SILENCE = 3 * HEARTBEAT
UPDATES_LAST = timedelta(hours=23)
"""Telegram keeps an update for a day. After a longer outage, join requests and bans must be looked for."""


class NeverStarted(Exception):
    pass


class WrongMode(Exception):
    """The database holds live data and the keys are for tests, or the other way round."""


@atomic
async def start(*, live: bool, owner_ids: Collection[int], now: datetime) -> str:
    """Record this start, and give the id that marks what we create in Stripe."""
    installation = await Installation.first() or await Installation.create(
        public_id=secrets.token_hex(6), live=live, alive_at=now, events_read_at=now
    )
    if installation.live != live:
        raise WrongMode
    await notice_outage(now)
    await _alive_at(now)
    await _appoint(owner_ids)
    return installation.public_id


async def note_alive(services: Services) -> None:
    await _alive_at(services.now())


async def is_silent(now: datetime) -> bool:
    """Every process writes the one heartbeat, so a gap in it means that none of them is of any use."""
    return await Installation.exists(alive_at__lt=now - SILENCE)


async def notice_outage(now: datetime) -> None:
    if await is_silent(now):
        await _record_outage(now)


async def free_lanes() -> None:
    """For a process that serves alone: the leases that it finds are a dead one's, and need not be waited out."""
    await Lease.all().delete()


async def recognise(*, live: bool) -> str:
    """The id, without recording a start."""
    installation = await Installation.first()
    if installation is None:
        raise NeverStarted
    if installation.live != live:
        raise WrongMode
    return installation.public_id


@atomic
async def _record_outage(now: datetime) -> None:
    if silent := await Installation.get_or_none(alive_at__lt=now - SILENCE):
        await Outage.create(started_at=silent.alive_at, ended_at=now)
        await _alive_at(now)
        if now - silent.alive_at > UPDATES_LAST:
            await wake(Seat.filter(wanted=Wanted.IN), now)


async def _alive_at(now: datetime) -> None:
    await Installation.filter(alive_at__lt=now).update(alive_at=now)


async def _appoint(owner_ids: Collection[int]) -> None:
    """Assistants are kept, except one who has been made an owner."""
    creator = await Creator.first() or await Creator.create()
    await Owner.filter(creator=creator, assistant=False).delete()
    for telegram_id in dict.fromkeys(owner_ids):
        person = await people.on_record(telegram_id)
        await Owner.filter(creator=creator, person=person).delete()
        await Owner.create(creator=creator, person=person)
