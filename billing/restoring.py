"""Starting again from a backup."""

from datetime import datetime

from billing import holds
from billing.memberships import adoption
from billing.records.database import atomic, change
from billing.records.models import Creator, Installation, Lease, Membership, Seat
from billing.rules.seats import Wanted
from billing.services import Services
from billing.views import HoldReason
from billing.work.due import wake


@atomic
async def hold_for_review(now: datetime) -> None:
    """Nobody is removed, and no card retried, until the creator has seen what would happen.

    Once it is serving, Doorkeep reads every membership from Stripe again and finds those who joined since the backup.
    The creator gets an alert that shows what is waiting, and lifts the hold there or with /hold.
    """
    installation = await Installation.first()
    if installation is None:
        return
    await change(installation, restored_from=installation.restored_from or installation.alive_at)
    await Lease.all().delete()
    await wake(Membership.filter(stripe_customer_id__isnull=False), now)
    await Seat.exclude(wanted=Wanted.UNMANAGED).update(restored=True)
    await wake(Seat.exclude(wanted=Wanted.UNMANAGED), now)
    for creator in await Creator.all():
        await holds.place(creator.id, HoldReason.RESTORED, now)


async def find_newcomers(services: Services) -> None:
    """Those who joined after the backup was taken."""
    installation = await Installation.get()
    if installation.restored_from:
        async for stray in adoption.strays(services, since=installation.restored_from):
            await adoption.adopt(services, stray)
        await change(installation, restored_from=None)
