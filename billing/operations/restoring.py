"""Starting again from a backup."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from billing import creators
from billing.adopting import unclaimed
from billing.memberships import clawbacks, strays
from billing.memberships.sources import BOOKS
from billing.operations import holds
from billing.ports import TryLater
from billing.records import walls
from billing.records.database import atomic, change
from billing.records.models import Creator, Gift, Installation, Invitation, Lease, Membership, Seat
from billing.rules.seats import Wanted
from billing.services import Services
from billing.storefront import tending
from billing.views import HoldReason
from billing.work.due import wake


@dataclass(frozen=True)
class Revoked:
    gift_links: int
    invitations: int


@atomic
async def revoke_links(now: datetime) -> Revoked:
    """Each is for one person, and may have been used or withdrawn since the backup."""
    for creator_id in await creators.all_ids():
        with walls.within(creator_id):
            await unclaimed.replace_all_links()
            await tending.replace_all_links(now)
    with walls.lifted():
        return Revoked(
            gift_links=await Gift.filter(membership_id=None, revoked_at=None).update(revoked_at=now),
            invitations=await Invitation.filter(guest_id=None, expires_at__gt=now).update(expires_at=now),
        )


@atomic
async def hold_for_review(now: datetime) -> None:
    """Nobody is removed, and no card retried, until the creator has seen what would happen.

    Once it is serving, Doorkeep reads every membership from Stripe again and finds those who joined since the backup.
    The creator gets an alert that leads to /hold, which shows what is waiting and lifts the hold.
    """
    installation = await Installation.first()
    if installation is None:
        return
    await Lease.all().delete()
    for creator_id in await creators.all_ids():
        with walls.within(creator_id):
            await _hold(await creators.row(), installation.alive_at, now)


async def find_newcomers(services: Services) -> None:
    """Those who joined after the backup was taken, and then the refunds and disputes, which may be theirs."""
    creator = await creators.row()
    if creator.restored_from:
        for books in BOOKS:
            with suppress(TryLater):  # Its collector's silence must not hold up sales by card.
                await books.recover(services)
        async for stray in strays.find(services, since=creator.restored_from):
            await strays.adopt(services, stray)
        await clawbacks.catch_up(services, creator.restored_from)
        await change(creator, restored_from=None)


async def _hold(creator: Creator, backed_up_at: datetime, now: datetime) -> None:
    if creator.stripe_account is None:
        return
    await change(creator, restored_from=creator.restored_from or backed_up_at)
    await wake(Membership.filter(stripe_customer_id__isnull=False), now)
    await Seat.exclude(wanted=Wanted.UNMANAGED).update(restored=True)
    await wake(Seat.exclude(wanted=Wanted.UNMANAGED), now)
    await holds.place(HoldReason.RESTORED, now)
