"""This installation's identity, its owners, and the times when it was down."""

import secrets
from collections.abc import Collection
from datetime import datetime, timedelta

from billing import creators
from billing.operations import outages
from billing.platform import whose
from billing.platform.values import AccountState
from billing.records import walls
from billing.records.database import atomic
from billing.records.models import HOUSE_ACCOUNT, Creator, Installation, Lease, Teammate
from billing.roster import people
from billing.services import Shared

HEARTBEAT = timedelta(minutes=1)
SILENCE = 3 * HEARTBEAT


class NeverStarted(Exception):
    pass


class WrongMode(Exception):
    """The database holds live data and the keys are for tests, or the other way round."""


class OnAnotherTeam(Exception):
    """Someone named as an operator, whose id this carries, is already on a creator's team."""


@atomic
async def start(*, live: bool, owner_ids: Collection[int], now: datetime) -> str:
    """Record this start, and give the id that marks what we create in Stripe."""
    installation = await Installation.first() or await Installation.create(
        public_id=secrets.token_hex(6), live=live, alive_at=now
    )
    if installation.live != live:
        raise WrongMode
    await notice_outage(now)
    await _alive_at(now)
    with walls.within(await _found_house(now)):
        await _appoint(owner_ids)
    return installation.public_id


async def note_alive(shared: Shared) -> None:
    await _alive_at(shared.now())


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
        await _alive_at(now)
        for creator_id in await creators.all_ids():
            with walls.within(creator_id):
                await outages.record(silent.alive_at, now)


async def _alive_at(now: datetime) -> None:
    await Installation.filter(alive_at__lt=now).update(alive_at=now)


async def _found_house(now: datetime) -> int:
    with walls.lifted():
        if not await Creator.exists():
            ready = dict.fromkeys(["account_state", "account_state_told"], AccountState.READY)
            await Creator.create(None, stripe_account=HOUSE_ACCOUNT, joined_at=now, events_read_at=now, **ready)
    return await creators.house_id()


async def _appoint(owner_ids: Collection[int]) -> None:
    """Assistants are kept, except one who has been made an owner."""
    await Teammate.filter(assistant=False).delete()
    for telegram_id in dict.fromkeys(owner_ids):
        if await whose.team(telegram_id) not in (None, walls.creator_id()):
            raise OnAnotherTeam(telegram_id)
        person = await people.on_record(telegram_id)
        await Teammate.filter(person=person).delete()
        await Teammate.create(person=person)
