"""What a member and their creator can both ask. Callers hold the buyer's lane."""

from contextlib import suppress
from datetime import datetime

from billing.door.seats import keep_now
from billing.errors import Denied, Why
from billing.memberships.review import review_now
from billing.memberships.store import load_state, seats_of
from billing.messages import notices
from billing.ports import TryLater
from billing.records.database import atomic, change
from billing.records.models import Membership, Plan
from billing.roster import timeline
from billing.rules.notices import Notice, NoticeKind
from billing.rules.seats import Wanted
from billing.rules.state import Wish
from billing.services import Services
from billing.showing import membership_view
from billing.views import MembershipView
from billing.work.due import wake


@atomic
async def make(
    membership: Membership, wish: Wish, by: int, now: datetime, *, by_creator: bool = False, key: str | None = None
) -> None:
    await change(membership, wish=wish, wished_at=now, wished_by_creator=by_creator, stripe_setup_id=None)
    await timeline.note(membership, now, f"asked to {wish}", by=by, key=key)
    await wake(Membership.filter(id=membership.id), now)


@atomic
async def choose_plan(membership: Membership, plan: Plan, by: int, now: datetime) -> None:
    await change(membership, wanted_price_id=plan.stripe_price_id)
    await timeline.note(membership, now, "asked to change plan", plan.interval, by)
    await wake(Membership.filter(id=membership.id), now)


async def see_through(services: Services, membership: Membership) -> MembershipView:
    """What was asked is already stored. If Stripe is silent, the view still shows it, and the worker finishes it."""
    with suppress(TryLater):
        await review_now(services, membership)
    return await membership_view(membership.id)


async def invite(services: Services, membership: Membership) -> MembershipView:
    if not membership.standing.entitles:
        raise Denied(Why.NOT_A_MEMBER)
    if membership.unclaimed:
        reminder = [Notice(NoticeKind.UNCLAIMED)]
        await atomic(notices.queue)(membership, await load_state(membership), reminder, services.now())
    for seat in await seats_of(membership):
        if seat.wanted is Wanted.IN:
            await change(seat, invite_owed=not seat.barred)
            await keep_now(services, seat)
    return await membership_view(membership.id)
