"""What a member can ask about their own memberships. Each is named by its offer, so nobody can name another's."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from datetime import datetime

from billing import timeline
from billing.door.seats import keep_now
from billing.errors import Denied, Why
from billing.memberships.review import review_now
from billing.memberships.store import load_state, save_recovery, seats_of
from billing.messages import alerts
from billing.ports import TryLater
from billing.records.database import atomic, change
from billing.records.models import Membership
from billing.rules.seats import Wanted
from billing.rules.state import Recovery, Standing, Wish
from billing.services import Services
from billing.showing import membership_view
from billing.views import AlertKind, MembershipView
from billing.work.due import wake
from billing.work.lease import holding


async def memberships_of(telegram_id: int) -> list[MembershipView]:
    rows = await Membership.filter(person__telegram_id=telegram_id).order_by("id")
    return [await membership_view(row.id) for row in rows if row.standing is not Standing.PENDING or row.pending]


async def membership_in(offer_code: str, telegram_id: int) -> MembershipView:
    return await membership_view((await _find(offer_code, telegram_id)).id)


async def cancel(services: Services, offer_code: str, telegram_id: int) -> MembershipView:
    async with _own(services, offer_code, telegram_id) as membership:
        return await _wish(services, membership, Wish.CANCEL, telegram_id)


async def keep(services: Services, offer_code: str, telegram_id: int) -> MembershipView:
    """Undo a cancellation."""
    async with _own(services, offer_code, telegram_id) as membership:
        if not (membership.resumable or membership.renews or membership.pending):
            raise Denied(Why.NOT_RESUMABLE)
        return await _wish(services, membership, Wish.KEEP, telegram_id)


async def invite_again(services: Services, offer_code: str, telegram_id: int) -> MembershipView:
    async with _own(services, offer_code, telegram_id) as membership:
        if not membership.standing.entitles:
            raise Denied(Why.NOT_A_MEMBER)
        for seat in await seats_of(membership):
            if seat.wanted is Wanted.IN:
                await change(seat, invite_owed=not seat.barred)
                await keep_now(services, seat)
        return await membership_view(membership.id)


async def drop_backup(services: Services, offer_code: str, telegram_id: int) -> MembershipView:
    async with _own(services, offer_code, telegram_id) as membership:
        await change(membership, backup=None)
        return await membership_view(membership.id)


async def ask_for_time(services: Services, offer_code: str, telegram_id: int) -> None:
    """Once in each recovery, so that nobody can pester the creator."""
    async with _own(services, offer_code, telegram_id) as membership:
        state = await load_state(membership)
        if state.recovery is None or state.end_reason:
            raise Denied(Why.NOTHING_OWED)
        if state.recovery.time_asked_at:
            raise Denied(Why.ALREADY_ASKED)
        await _pass_on_request(membership, state.recovery, telegram_id, services.now())


@atomic
async def _pass_on_request(membership: Membership, recovery: Recovery, by: int, now: datetime) -> None:
    await save_recovery(membership, replace(recovery, time_asked_at=now))
    await timeline.note(membership, now, "asked for time", by=by)
    await alerts.raise_(AlertKind.TIME_ASKED, membership, now)


async def _find(offer_code: str, telegram_id: int) -> Membership:
    membership = await Membership.get_or_none(offer__code=offer_code, person__telegram_id=telegram_id)
    if membership is None or (membership.standing is Standing.PENDING and not membership.pending):
        raise Denied(Why.NOT_A_MEMBER)
    return membership


@asynccontextmanager
async def _own(services: Services, offer_code: str, telegram_id: int) -> AsyncIterator[Membership]:
    services.throttle.count(telegram_id, services.now())
    membership = await _find(offer_code, telegram_id)
    async with holding(services, membership.lane):
        await membership.refresh_from_db()
        yield membership


async def _wish(services: Services, membership: Membership, wish: Wish, by: int) -> MembershipView:
    """The wish is stored first. If Stripe is silent, the view still shows it, and the worker sees it through."""
    await _store_wish(services, membership, wish, by)
    with suppress(TryLater):
        await review_now(services, membership)
    return await membership_view(membership.id)


@atomic
async def _store_wish(services: Services, membership: Membership, wish: Wish, by: int) -> None:
    await change(membership, wish=wish, wished_at=services.now(), stripe_setup_id=None)
    await timeline.note(membership, services.now(), f"asked to {wish}", by=by)
    await wake(Membership.filter(id=membership.id), services.now())
