"""Taking a rehearsal from step to step. Each turn starts from its row, so a restart loses nothing."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta

from billing.memberships.store import account_of
from billing.ports import Event, TryLater
from billing.records.database import atomic, change
from billing.records.models import Person, Plan, Rehearsal
from billing.rehearsal import clearing
from billing.rehearsal.sighting import has_work, membership_of, sight_of, view_of
from billing.rehearsal.steps import Advance, judge
from billing.rehearsal.values import (
    LONGEST_WAIT,
    SOURCE,
    Ended,
    Failed,
    Finale,
    Passed,
    Problem,
    Report,
    Sequel,
    Snag,
)
from billing.roster.people import profile_of
from billing.rules.ledger import Invoice
from billing.rules.money import Interval
from billing.rules.state import Standing
from billing.services import Services
from billing.work.due import wake
from billing.work.leaping import leap
from billing.work.lease import holding

QUICKEST_LOOK, SLOWEST_LOOK = timedelta(seconds=2), timedelta(seconds=15)
LONGEST_ADVANCE = 1.5
"""In billing intervals. Stripe allows two."""
_AT_ONCE, _FOR_A_SERVICE, _FOR_A_PERSON = timedelta(), timedelta(seconds=90), timedelta(minutes=10)
_PATIENCE = {
    Snag.LINK_UNUSED: (LONGEST_WAIT, Sequel.ENDS),
    Snag.NOT_PAID: (_FOR_A_PERSON, Sequel.WAITS),
    Snag.NOT_JOINED: (_FOR_A_PERSON, Sequel.WAITS),
    Snag.NO_WEBHOOK: (_FOR_A_SERVICE, Sequel.GOES_ON),
    Snag.NO_FAILURE: (_FOR_A_SERVICE, Sequel.WAITS),
    Snag.STALLED: (_FOR_A_SERVICE, Sequel.WAITS),
    Snag.STRIPE_ERROR: (_FOR_A_SERVICE, Sequel.WAITS),
    Snag.CLOCK_SLOW: (timedelta(minutes=5), Sequel.WAITS),
    Snag.UNREACHABLE: (_AT_ONCE, Sequel.WAITS),
    Snag.REFUSED: (_AT_ONCE, Sequel.WAITS),
    Snag.ON_HOLD: (_AT_ONCE, Sequel.WAITS),
}
"""How long a snag may last before it is reported, and what follows. Any other ends the rehearsal at once."""
_ABOUT_AN_INVOICE = Snag.NOT_PAID, Snag.NO_FAILURE, Snag.PAID_EARLY


async def conduct(services: Services, rehearsal: Rehearsal) -> datetime | None:
    if rehearsal.finale:
        return await _finish(services, rehearsal, rehearsal.finale)
    if rehearsal.guest_id is None:
        await _bear(services, rehearsal, Problem(Snag.LINK_UNUSED))
        return services.now() if rehearsal.finale else rehearsal.waiting_since + LONGEST_WAIT
    if rehearsal.target_at:
        await _follow_clock(services, rehearsal, rehearsal.target_at)
    else:
        await _check_step(services, rehearsal)
    return _next_look(rehearsal, services.now())


async def note_webhooks(events: Iterable[Event], now: datetime) -> None:
    """The inbox cannot tell a webhook from an event that was fetched because its webhook never came."""
    for event in events:
        if event.test_clock_id:
            await _note_heard(event, now)


@atomic
async def _note_heard(event: Event, now: datetime) -> None:
    if rehearsal := await Rehearsal.get_or_none(clock_id=event.test_clock_id):
        await change(rehearsal, heard=sorted({*rehearsal.heard, event.kind}))
        await wake(Rehearsal.filter(id=rehearsal.id), now)


def _next_look(rehearsal: Rehearsal, now: datetime) -> datetime:
    return now + min(max((now - rehearsal.waiting_since) / 10, QUICKEST_LOOK), SLOWEST_LOOK)


async def _check_step(services: Services, rehearsal: Rehearsal) -> None:
    membership = await membership_of(rehearsal)
    async with holding(services, membership.lane):
        await change(membership, source=SOURCE)  # Opening a tagged link replaces it.
        sight = None if await has_work(services, membership.lane) else await sight_of(services, rehearsal)
    if sight is None:
        if not rehearsal.told:
            await _bear(services, rehearsal, Problem(Snag.STALLED))
        elif services.now() >= rehearsal.waiting_since + LONGEST_WAIT:
            await _end(services, rehearsal, Finale.FAILED)
        return
    match judge(rehearsal.step, sight):
        case Problem() as problem:
            await _bear(services, rehearsal, problem)
        case Advance() as advance:
            await _set_off(services, rehearsal, advance, membership.stripe_customer_id or "")
        case None:
            await _pass(services, rehearsal)


async def _set_off(services: Services, rehearsal: Rehearsal, advance: Advance, customer_id: str) -> None:
    try:
        if advance.spoil_card:
            await services.test_clocks.spoil_card(customer_id)
    except TryLater as silence:
        await _bear(services, rehearsal, Problem(Snag.STRIPE_ERROR, str(silence)))
    else:
        target_at = advance.to.replace(microsecond=0) + timedelta(seconds=1)  # Stripe's times are whole seconds.
        await change(rehearsal, target_at=target_at, heard=[])
        await _follow_clock(services, rehearsal, target_at)


async def _follow_clock(services: Services, rehearsal: Rehearsal, target_at: datetime) -> None:
    """The lane leaps only once the clock is ready, because until then Stripe refuses every change."""
    membership = await membership_of(rehearsal)
    interval = (await Plan.get(id=membership.plan_id)).interval or Interval.WEEK
    try:
        problem = await _push_clock(services, rehearsal.clock_id, target_at, interval.shortest * LONGEST_ADVANCE)
    except TryLater as silence:
        problem = Problem(Snag.STRIPE_ERROR, str(silence))
    if problem:
        return await _bear(services, rehearsal, problem)
    async with holding(services, membership.lane):
        await leap(services, membership.lane, target_at)
    await change(rehearsal, target_at=None)
    return await _wait_for(services, rehearsal, None)


async def _push_clock(services: Services, clock_id: str, target_at: datetime, stride: timedelta) -> Problem | None:
    clock = await services.test_clocks.read(clock_id)
    if clock.broken:
        return Problem(Snag.CLOCK_FAILED, clock_id)
    if not clock.advancing:
        if clock.frozen_at >= target_at:
            return None
        await services.test_clocks.advance(clock_id, min(target_at, clock.frozen_at + stride))
    return Problem(Snag.CLOCK_SLOW, clock_id)


async def _pass(services: Services, rehearsal: Rehearsal) -> None:
    ended = (await membership_of(rehearsal)).standing is Standing.ENDED
    await _tell(services, rehearsal, Passed(await view_of(rehearsal), must_subscribe_again=ended))
    await _move_on(services, rehearsal)


async def _move_on(services: Services, rehearsal: Rehearsal) -> None:
    if following := rehearsal.step.following:
        await change(rehearsal, step=following, snag=None, told=False, waiting_since=services.now())
    else:
        await _end(services, rehearsal, Finale.FLAWED if rehearsal.flawed else Finale.PASSED)


async def _bear(services: Services, rehearsal: Rehearsal, problem: Problem) -> None:
    """Report a snag once, when it has lasted too long."""
    if problem.snag is not rehearsal.snag:
        await _wait_for(services, rehearsal, problem.snag)
    patience, sequel = _PATIENCE.get(problem.snag, (_AT_ONCE, Sequel.ENDS))
    waited = services.now() - rehearsal.waiting_since
    if waited < patience:
        return
    if not rehearsal.told:
        explained = await _explained(services, rehearsal, problem)
        await _tell(services, rehearsal, Failed(await view_of(rehearsal), explained, sequel))
        await change(rehearsal, told=True)
    if sequel is Sequel.GOES_ON:
        await change(rehearsal, flawed=True)
        await _move_on(services, rehearsal)
    elif sequel is Sequel.ENDS or waited >= LONGEST_WAIT:
        await _end(services, rehearsal, Finale.FAILED)


async def _explained(services: Services, rehearsal: Rehearsal, problem: Problem) -> Problem:
    """With what Stripe has to say about it, which is asked only now because reads are rationed."""
    try:
        if problem.snag in _ABOUT_AN_INVOICE:
            ledger = await services.collector.read(await account_of(services, await membership_of(rehearsal)))
            return replace(problem, detail=_described(ledger.invoices[-1]) if ledger.invoices else "")
        if problem.snag is Snag.NO_WEBHOOK and await services.test_clocks.is_undelivered(
            rehearsal.clock_id, problem.detail
        ):
            return replace(problem, snag=Snag.WEBHOOK_REFUSED)
    except TryLater as silence:
        return problem if problem.detail else replace(problem, detail=str(silence))
    return problem


def _described(invoice: Invoice) -> str:
    why = f", {invoice.decline.kind}" if invoice.decline else ""
    return f"{invoice.id} ({invoice.state.name.lower()}{why})"


async def _wait_for(services: Services, rehearsal: Rehearsal, snag: Snag | None) -> None:
    await change(rehearsal, snag=snag, told=False, waiting_since=services.now())


async def _end(services: Services, rehearsal: Rehearsal, finale: Finale) -> None:
    await change(rehearsal, finale=finale, waiting_since=services.now())


async def _finish(services: Services, rehearsal: Rehearsal, finale: Finale) -> datetime | None:
    """The records go before the clock, which takes the customer with it and would leave them unreadable."""
    await clearing.see_guest_out(services, rehearsal)
    clock_left = None
    try:
        await services.test_clocks.delete(rehearsal.clock_id)
    except TryLater:  # Stripe refuses while the clock is advancing, too.
        if services.now() < rehearsal.waiting_since + _FOR_A_SERVICE:
            return _next_look(rehearsal, services.now())
        clock_left = rehearsal.clock_id
    await _tell(services, rehearsal, Ended(await view_of(rehearsal), finale, tuple(rehearsal.chats_left), clock_left))
    await atomic(rehearsal.delete)()
    return None


async def _tell(services: Services, rehearsal: Rehearsal, report: Report) -> None:
    await services.office.tell_of_rehearsal(report, profile_of(await Person.get(id=rehearsal.owner_id)))
