"""This installation's identity, its owners, and the times when it was down."""

import secrets
from collections.abc import Collection
from datetime import datetime, timedelta

from billing.records.database import atomic
from billing.records.models import Creator, Installation, Outage, Owner, Person
from billing.services import Services

HEARTBEAT = timedelta(minutes=1)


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
    if now - installation.alive_at > 3 * HEARTBEAT:
        await Outage.create(started_at=installation.alive_at, ended_at=now)
    await Installation.all().update(alive_at=now)
    await _appoint(owner_ids)
    return installation.public_id


async def note_alive(services: Services) -> None:
    await Installation.all().update(alive_at=services.now())


async def check_database() -> None:
    await Installation.get()


async def _appoint(owner_ids: Collection[int]) -> None:
    creator = await Creator.first() or await Creator.create()
    await Owner.filter(creator=creator).delete()
    for telegram_id in dict.fromkeys(owner_ids):
        person = await Person.get_or_none(telegram_id=telegram_id) or await Person.create(telegram_id=telegram_id)
        await Owner.create(creator=creator, person=person)
