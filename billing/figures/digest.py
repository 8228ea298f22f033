"""The week's figures, sent to each owner on Monday."""

from contextlib import suppress
from datetime import date, timedelta

from billing.figures import report
from billing.figures.values import Span
from billing.moving_in import turning_on
from billing.records.database import atomic
from billing.records.models import Digest, Person
from billing.roster import people
from billing.services import Services
from billing.views import Profile
from billing.work.lease import LaneBusy, holding

TIME_OF_DAY = timedelta(hours=9)


async def send_digests(services: Services) -> None:
    """After downtime only the latest week's is sent."""
    today = (services.now() - TIME_OF_DAY).date()
    monday = today - timedelta(today.weekday())
    for owner in await people.owners():
        if not await _seen_to(owner, monday):
            with suppress(LaneBusy):  # Another process has it in hand.
                await _send(services, owner, monday)


async def _send(services: Services, owner: Profile, monday: date) -> None:
    """An owner who has blocked the bot goes without, and is not tried again."""
    async with holding(services, f"digest:{owner.telegram_id}", patience=timedelta()):
        if await _seen_to(owner, monday):
            return
        figures = await report.figures(services, Span.WEEK.up_to(monday - timedelta(1)))
        if figures.eventful:
            await services.office.send_digest(figures, owner)
        await turning_on.remind(services, owner)
        await _note_seen_to(owner, monday)


async def _seen_to(owner: Profile, monday: date) -> bool:
    return await Digest.exists(person__telegram_id=owner.telegram_id, monday=monday.toordinal())


@atomic
async def _note_seen_to(owner: Profile, monday: date) -> None:
    await Digest.create(person=await Person.get(telegram_id=owner.telegram_id), monday=monday.toordinal())
