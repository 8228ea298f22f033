"""What a member can ask about their own memberships. Each is named by its offer, so nobody can name another's."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import datetime

from billing.errors import Denied, Why
from billing.memberships import wishes
from billing.memberships.store import load_related, load_state, save_recovery
from billing.messages import alerts
from billing.records.database import atomic, change
from billing.records.lookups import person_with
from billing.records.models import Membership, Payment, Plan
from billing.roster import timeline
from billing.rules.ledger import Basis
from billing.rules.state import Ending, Recovery, Standing, Wish
from billing.selling import plans
from billing.services import Services
from billing.showing import membership_view, plan_view
from billing.views import AlertKind, LeaveReason, MembershipView, PlanView
from billing.work.lease import holding


async def memberships_of(telegram_id: int) -> list[MembershipView]:
    rows = await Membership.filter(person__telegram_id=telegram_id).order_by("id")
    return [await membership_view(row.id) for row in rows if row.standing is not Standing.PENDING or row.debit_pending]


async def membership_in(offer_code: str, telegram_id: int) -> MembershipView:
    return await membership_view((await _find(offer_code, telegram_id)).id)


async def cancel(services: Services, offer_code: str, telegram_id: int) -> MembershipView:
    async with _own(services, offer_code, telegram_id) as membership:
        if membership.followed:
            raise Denied(Why.FOLLOWED)
        await wishes.make(membership, Wish.CANCEL, telegram_id, services.now())
        return await wishes.see_through(services, membership)


async def give_reason(offer_code: str, telegram_id: int, reason: LeaveReason) -> MembershipView:
    membership = await _find(offer_code, telegram_id)
    if membership.end_reason is Ending.CANCELLED or membership.wish is Wish.CANCEL:
        await change(membership, leave_reason=reason)
    return await membership_view(membership.id)


async def keep(services: Services, offer_code: str, telegram_id: int) -> MembershipView:
    """Undo a cancellation."""
    async with _own(services, offer_code, telegram_id) as membership:
        if services.creator.leaving:
            raise Denied(Why.NOT_SELLING)
        if not (membership.resumable or membership.renews or membership.debit_pending):
            raise Denied(Why.NOT_RESUMABLE)
        await wishes.make(membership, Wish.KEEP, telegram_id, services.now())
        return await wishes.see_through(services, membership)


async def other_plans(offer_code: str, telegram_id: int) -> list[PlanView]:
    membership = await _find(offer_code, telegram_id)
    return [plan_view(membership.offer, plan) for plan in await _other_plans(membership)]


async def change_plan(services: Services, offer_code: str, telegram_id: int, plan_id: int) -> MembershipView:
    """From their next renewal."""
    async with _own(services, offer_code, telegram_id) as membership:
        if plan_id == membership.plan_id and membership.wanted_price_id is None:
            return await membership_view(membership.id)
        plan = next((each for each in await _other_plans(membership) if each.id == plan_id and each.interval), None)
        if plan is None:
            raise Denied(Why.PLAN_GONE)
        if not (membership.renews and membership.paid_through and services.now() < membership.paid_through):
            raise Denied(Why.NOT_RENEWING)
        if membership.card is None and plan.amount_minor:
            raise Denied(Why.NO_CARD)
        await wishes.choose_plan(membership, plan, telegram_id, services.now())
        return await wishes.see_through(services, membership)


async def invite_again(services: Services, offer_code: str, telegram_id: int) -> MembershipView:
    async with _own(services, offer_code, telegram_id) as membership:
        return await wishes.invite(services, membership)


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
    membership = await Membership.get_or_none(offer__code=offer_code, person_id=person_with(telegram_id))
    if membership is None or (membership.standing is Standing.PENDING and not membership.debit_pending):
        raise Denied(Why.NOT_A_MEMBER)
    return membership


@asynccontextmanager
async def _own(services: Services, offer_code: str, telegram_id: int) -> AsyncIterator[Membership]:
    services.throttle.count(telegram_id, services.now())
    membership = await _find(offer_code, telegram_id)
    async with holding(services, membership.lane):
        await membership.refresh_from_db()
        yield membership


async def _other_plans(membership: Membership) -> list[Plan]:
    """Those on sale in their currency, and the one that they last paid for, so that a change can be undone."""
    await load_related(membership)
    if membership.basis is not Basis.SUBSCRIPTION or membership.from_balance:
        return []
    last_paid = Payment.filter(membership=membership, basis=Basis.SUBSCRIPTION).order_by("-paid_at", "-id").limit(1)
    held = [row.plan for row in await last_paid.select_related("plan") if row.plan]
    by_term = {(plan.interval, plan.days): plan for plan in (*await plans.on_sale(membership.offer), *held)}
    now = membership.plan
    return [
        plan
        for plan in by_term.values()
        if plan.currency == now.currency and plan.interval != now.interval and not plan.days
    ]
