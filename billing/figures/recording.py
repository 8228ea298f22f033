"""Writing history as it happens: each stay, and what it does to the day's totals."""

from datetime import datetime

from billing.figures.values import Reach
from billing.records.database import change, query
from billing.records.lookups import Row, find
from billing.records.models import Membership, Payment, Plan, Recovery, Stay, TimelineEntry
from billing.rules.actions import Cause
from billing.rules.declines import DeclineClass
from billing.rules.ledger import OUR_OWN, Basis
from billing.rules.money import Interval, Money
from billing.rules.notices import IN_GRACE
from billing.rules.state import Ending, Standing, State

_A_YEAR = {Interval.WEEK: 52, Interval.MONTH: 12, Interval.QUARTER: 4, Interval.YEAR: 1}
_YEAR_SECONDS = 365 * 86_400
_LEAVE_GRACE_UNPAID = Cause.FORGIVEN, Cause.GIFT, Cause.NEW_SUBSCRIPTION
_SHIFT = """
    INSERT INTO shift (creator_id, day, offer_id, source, currency, joined, members, on_trial, leaving, yearly_minor)
    VALUES ($creator, $1, $2, $3, $4, $5, $6, $7, $8, $9)
    ON CONFLICT (day, offer_id, source, currency) DO UPDATE SET
        joined = shift.joined + $5, members = shift.members + $6, on_trial = shift.on_trial + $7,
        leaving = shift.leaving + $8, yearly_minor = shift.yearly_minor + $9
"""


async def record(membership: Membership, before: State, after: State, now: datetime) -> None:
    """Call it in the transaction that saves the state, with the membership's plan loaded."""
    if _gist(before) == _gist(after):
        return
    latest = await _latest(Stay, membership)
    stay = latest if latest and latest.ended_at is None else None
    if not after.standing.entitles:
        if stay:
            await _end(stay, membership, before, after, now)
    elif stay:
        await _revalue(stay, _worth(membership.plan, after), now)
    else:
        if latest:
            await _note_return(latest, membership, before)
        await _begin(membership, after, now)


def _gist(state: State) -> tuple[object, ...]:
    """A change of plan shows as a wish that is granted, or at the latest as the next payment."""
    money = state.paid_through, state.wanted_price_id, state.own_price
    return state.standing, state.end_reason, state.renews, state.basis, *money


def _worth(plan: Plan, state: State) -> dict[str, object]:
    billed = state.basis is not Basis.OUTSIDE or state.followed
    recurs = state.renews and state.standing in (Standing.PAID, Standing.GRACE) and billed
    return {
        "currency": (state.own_price or plan.price).currency,
        "yearly_minor": _yearly_minor(plan, state) if recurs else 0,
        "on_trial": state.standing is Standing.TRIAL,
        "leaving": state.end_reason is Ending.CANCELLED and not state.renewal_held,
    }


def _yearly_minor(plan: Plan, state: State) -> int:
    return (state.own_price or plan.price).amount_minor * _A_YEAR[plan.interval] if plan.interval else 0


async def _begin(membership: Membership, state: State, now: datetime) -> None:
    stay = await Stay.create(
        None,
        membership_id=membership.id,
        offer_id=membership.offer_id,
        source=membership.source,
        began_at=now,
        **_worth(membership.plan, state),
    )
    await _shift(stay, +1, now, joined=1)


async def _revalue(stay: Stay, worth: dict[str, object], now: datetime) -> None:
    if any(getattr(stay, name) != value for name, value in worth.items()):
        await _shift(stay, -1, now)
        await change(stay, **worth)
        await _shift(stay, +1, now)


async def _end(stay: Stay, membership: Membership, before: State, after: State, now: datetime) -> None:
    await _shift(stay, -1, now)
    ending = _ending(before, after)
    owed = after.recovery or before.standing is Standing.GRACE
    recovery = await _latest(Recovery, membership) if owed else None
    outcome: dict[str, object] = {"ended_at": now, "ending": ending, "leave_reason": membership.leave_reason}
    if ending is Ending.UNPAID:
        outcome["decline"] = recovery.decline if recovery else DeclineClass.DEBIT
        outcome["reach"] = await _reach(membership, recovery.started_at if recovery else stay.began_at)
    if recovery:
        seconds = max(int((now - recovery.unpaid_since).total_seconds()), 0)
        outcome["unpaid_seconds"] = seconds
        worth = await _worth_of_time(membership, before, seconds)
        outcome |= {"unpaid_minor": worth.amount_minor, "currency": worth.currency}
    await change(stay, **outcome)


async def _worth_of_time(membership: Membership, state: State, seconds: int) -> Money:
    """At their plan's price, or at the rate of what they last paid outside."""
    plan, basis = membership.plan, state.basis
    if state.followed or basis not in OUR_OWN:
        return Money(
            round(_yearly_minor(plan, state) * seconds / _YEAR_SECONDS), (state.own_price or plan.price).currency
        )
    for paid in reversed(await find(Payment, membership_id=membership.id)):
        if paid.basis is basis and paid.taken_back_at is None:
            share = seconds / (paid.period_end - paid.period_start).total_seconds()
            return Money(round(paid.amount_minor * share), paid.currency)
    return Money(0, plan.currency)


def _ending(before: State, after: State) -> Ending:
    """The state calls two more things cancelled that no member chose: a moderator's ban, and a failed first debit."""
    if after.end_reason not in (None, Ending.CANCELLED):
        return after.end_reason
    if before.renewal_held:
        return Ending.BY_CREATOR
    return Ending.UNPAID if before.standing is Standing.CLEARING else after.end_reason or Ending.UNPAID


async def _reach(membership: Membership, since: datetime) -> Reach:
    """From the timeline, because a notice that never arrived is dropped once it is no longer true."""
    lines = {f"{how}: {kind}": how for how in ("told", "not told", "emailed") for kind in IN_GRACE}
    entries = await find(TimelineEntry, membership_id=membership.id)
    tries = [lines[entry.what] for entry in entries if entry.at >= since and entry.what in lines]
    if tries[-1:] == ["told"]:
        return Reach.TELEGRAM
    return Reach.EMAIL if "emailed" in tries[-2:] else Reach.NONE


async def _note_return(stay: Stay, membership: Membership, before: State) -> None:
    await change(stay, came_back=True, leave_reason=membership.leave_reason or stay.leave_reason)
    recovery = await _latest(Recovery, membership) if before.recovery else None
    if recovery and recovery.ending is Ending.RECOVERED and recovery.cause not in _LEAVE_GRACE_UNPAID:
        await change(stay, unpaid_seconds=0, unpaid_minor=0)


async def _latest(model: type[Row], membership: Membership) -> Row | None:
    return next(reversed(await find(model, membership_id=membership.id)), None)


async def _shift(stay: Stay, sign: int, now: datetime, *, joined: int = 0) -> None:
    moved = [sign * part for part in (1, stay.on_trial, stay.leaving, stay.yearly_minor)]
    await query(_SHIFT, now.toordinal(), stay.offer_id, stay.source, stay.currency, joined, *moved)
