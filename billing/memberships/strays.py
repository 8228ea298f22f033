"""Subscriptions that carry our mark in Stripe but are missing from our records, as after a restore."""

from collections.abc import AsyncIterator
from datetime import datetime

from billing import creators
from billing.door.wanting import seat_in
from billing.memberships.store import served_by
from billing.messages import alerts
from billing.ports import Marked
from billing.records.database import atomic, change
from billing.records.models import Cover, Membership, Offer, Person, Seat, WebPurchase
from billing.roster import timeline
from billing.rules.seats import Wanted
from billing.selling import offers
from billing.services import Services
from billing.storefront import placeholders
from billing.views import AlertKind
from billing.work.due import wake


async def find(services: Services, since: datetime | None = None) -> AsyncIterator[Marked]:
    async for marked in services.collector.marked(services.installation_id, since):
        if not await served_by(marked.customer_id):
            yield marked


@atomic
async def adopt(services: Services, stray: Marked) -> bool:
    """It fails when the offer is missing too, or the buyer has since been given another customer for it."""
    offer, now = await Offer.get_or_none(code=stray.offer_code), services.now()
    membership = await _membership(offer, stray, now) if offer else None
    if membership is None or membership.stripe_customer_id not in (None, stray.customer_id):
        await alerts.raise_(AlertKind.STRAYS, await creators.row(), now)
        return False
    await change(membership, stripe_customer_id=stray.customer_id, clawback_hints=[stray.customer_id])
    if stray.shared and membership.adopted_id is None:
        # Which subscription they had claimed is lost, but not that the customer is someone else's.
        await change(membership, adopted_id=stray.customer_id, moved_in_at=now)
    if stray.telegram_id > 0:
        await claim_seats(membership, now)
    else:
        await WebPurchase.filter(membership_id=membership.id).update(restored=True)
        await wake(WebPurchase.filter(membership_id=membership.id), now)
    await timeline.note(membership, now, "found in Stripe")
    await wake(Membership.filter(id=membership.id), now)
    services.work_arrived.set()
    return True


async def claim_seats(membership: Membership, now: datetime) -> None:
    """We may have let them in. The review that follows wants them in if they pay, and lets go if they never did."""
    for cover in await Cover.filter(offer_id=membership.offer_id):
        seat = await seat_in(cover.chat_id, membership.person_id)
        if seat.wanted is Wanted.UNMANAGED:
            await change(seat, wanted=Wanted.OUT, restored=True)
            await wake(Seat.filter(id=seat.id), now)


async def _membership(offer: Offer, stray: Marked, now: datetime) -> Membership:
    person = await Person.get_or_none(telegram_id=stray.telegram_id)
    if person is None and stray.telegram_id < 0:
        return await placeholders.make(offer, stray.telegram_id, stray.email, stray.language, now)
    person = person or await Person.create(telegram_id=stray.telegram_id, name=stray.name)
    return await offers.membership_in(offer, person)
