"""Making memberships of what a creator had before: a subscription in Stripe, or a date in a list."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum, auto

from tortoise.expressions import Q

from billing.errors import Denied, Why
from billing.memberships.store import change_customer
from billing.records.database import atomic, change, insert_like, query
from billing.records.lookups import marks
from billing.records.models import Membership, Offer, Payment, Person, Plan, Recovery, TimelineEntry
from billing.roster import timeline
from billing.rules.ledger import FOREVER, Basis
from billing.rules.state import Ending, Standing
from billing.selling import offers
from billing.work.due import wake
from billing.work.lease import buyer_lane

RECENT = timedelta(days=30)
"""Someone whose date passed longer ago is taken to have left."""
_A_DAY = timedelta(days=1)
_LISTED, DEADLINE = "list:", "stranger:"
"""How the references of those periods begin."""
_OURS = "creator_id + 0 = $creator"
_FOR_CAUSE = Ending.BY_CREATOR, Ending.REFUNDED, Ending.DISPUTED


@dataclass(frozen=True)
class Listed:
    person_id: int
    plan_id: int
    paid_until: datetime
    ended: bool = False
    """The list says that they have no access, whatever the date."""


class Fate(StrEnum):
    NEW = auto()
    EXTENDED = auto()
    UNCHANGED = auto()
    OVERDUE = auto()
    GONE = auto()


def has_running_subscription(membership: Membership) -> bool:
    """Or one that was tied a moment ago, or anything else beside which another would be paid for twice."""
    unread = membership.adopted_id is not None and membership.renews
    running = membership.basis is Basis.SUBSCRIPTION and (membership.renews or membership.resumable)
    return unread or running or membership.followed or membership.debit_pending or membership.paid_through == FOREVER


def _gives_way(membership: Membership) -> bool:
    """To a healthy subscription: its own is failing, or will not renew."""
    stopping = membership.recovery_started_at is not None or not membership.renews
    return stopping and not membership.debit_pending and membership.paid_through != FOREVER


def fate_of(row: Listed, membership: Membership | None, now: datetime) -> Fate:
    if membership and has_running_subscription(membership):
        return Fate.UNCHANGED
    if membership and membership.paid_through:
        further = row.paid_until - _A_DAY >= membership.paid_through and row.paid_until > now
        return (
            Fate.EXTENDED if further and not row.ended and membership.end_reason not in _FOR_CAUSE else Fate.UNCHANGED
        )
    if row.ended or row.paid_until < now - RECENT:
        return Fate.GONE
    return Fate.NEW if row.paid_until > now else Fate.OVERDUE


@atomic
async def tie(
    offer: Offer,
    person: Person,
    plan: Plan,
    customer_id: str,
    subscription_id: str,
    now: datetime,
    *,
    healthy: bool = False,
    by: int | None = None,
) -> Membership:
    """The review that follows reads the subscription, and lets them in."""
    membership = await offers.membership_in(offer, person)
    if membership.adopted_id == subscription_id:
        return membership
    if has_running_subscription(membership) and not (healthy and _gives_way(membership)):
        raise Denied(Why.SECOND_SUBSCRIPTION)
    await _forget_provisional_time(membership)
    await change_customer(membership, customer_id)
    await change(
        membership,
        plan_id=plan.id,
        adopted_id=subscription_id,
        clawback_hints=[customer_id],
        renews=True,
        card=None,
        backup=None,
        wanted_price_id=None,
        **_moved_in(offer, now),
    )
    await timeline.note(membership, now, "adopted", by=by)
    await wake(Membership.filter(id=membership.id), now)
    return membership


@atomic
async def bring_in(offer: Offer, rows: Sequence[Listed], now: datetime, *, by: int | None = None) -> None:
    """Each is paid outside until their date."""
    theirs = f"FROM membership WHERE offer_id + 0 = $1 AND person_id IN ({marks(len(rows), after=1)}) AND {_OURS}"
    values = offer.id, *(row.person_id for row in rows)
    known = {each["person_id"]: Membership._init_from_db(**each) for each in await query(f"SELECT * {theirs}", *values)}
    fates = {row: fate_of(row, known.get(row.person_id), now) for row in rows}
    moving = [row for row in rows if fates[row] is not Fate.UNCHANGED]
    for gone in (True, False):
        alike = [row for row in moving if (fates[row] is Fate.GONE) is gone]
        await _add([row for row in alike if row.person_id not in known], offer, _start(offer, gone, now))
        for row in (row for row in alike if row.person_id in known):
            await _bring_back(known[row.person_id], row, _start(offer, gone, now), now)
    ids = {each["person_id"]: each["id"] for each in await query(f"SELECT person_id, id {theirs}", *values)}
    await _record(offer, {ids[row.person_id]: row for row in moving}, by, now)


async def _forget_provisional_time(membership: Membership) -> None:
    """A list's date or a stranger's deadline stood for this subscription, which now speaks for itself."""
    provisional = Q(reference__startswith=_LISTED) | Q(reference__startswith=DEADLINE)
    if await Payment.filter(provisional, membership=membership).delete():
        await change(membership, paid_through=None, credited_until=None)
    await Recovery.filter(membership=membership, ending=None).delete()
    await change(membership, recovery_started_at=None)


def _moved_in(offer: Offer, now: datetime) -> dict[str, object]:
    return {"moved_in_at": now, "live_since": now, "watching": offer.watching, "wish": None, "stripe_setup_id": None}


def _start(offer: Offer, gone: bool, now: datetime) -> dict[str, object]:
    """Whoever has left is neither admitted nor removed."""
    columns = _moved_in(offer, now) | {"imported": True, "basis": Basis.OUTSIDE, "due_at": now}
    return columns | {"standing": Standing.ENDED, "end_reason": Ending.EXPIRED, "watching": False} if gone else columns


async def _add(rows: list[Listed], offer: Offer, start: dict[str, object]) -> None:
    first = Membership(offer_id=offer.id, **start)
    varying = [[row.person_id, row.plan_id, buyer_lane(offer.creator_id, row.person_id)] for row in rows]
    await insert_like(first, ["person_id", "plan_id", "lane"], varying)


async def _bring_back(membership: Membership, row: Listed, start: dict[str, object], now: datetime) -> None:
    if membership.standing.entitles:
        await change(membership, wish=None, imported=membership.imported or membership.basis is not Basis.OUTSIDE)
    else:
        await change(membership, plan_id=row.plan_id, **start)
    await wake(Membership.filter(id=membership.id), now)


async def _record(offer: Offer, by_membership: dict[int, Listed], by: int | None, now: datetime) -> None:
    currencies = dict(await Plan.filter(offer=offer).values_list("id", "currency"))
    references = {each: f"{_LISTED}{each}:{row.paid_until.date()}" for each, row in by_membership.items()}
    among = f"SELECT reference FROM payment WHERE reference IN ({marks(len(references) + 1)}) AND {_OURS}"
    recorded = {row["reference"] for row in await query(among, "", *references.values())}  # SQL has no empty list.
    payments, lines = [], []
    for membership_id, row in by_membership.items():
        if references[membership_id] not in recorded:
            end = min(row.paid_until, now) if row.ended else row.paid_until
            start = min(end, now) - _A_DAY  # It was paid at some time before.
            basis = (Basis.GIFT if end == FOREVER else Basis.OUTSIDE).value
            payments.append(
                [membership_id, references[membership_id], basis, currencies[row.plan_id], start, start, end]
            )
            lines.append([membership_id, row.person_id, str(end)])
    columns = ["membership_id", "reference", "basis", "currency", "paid_at", "period_start", "period_end"]
    await insert_like(Payment(amount_minor=0), columns, payments)
    line = TimelineEntry(at=now, what="imported", actor_id=by)
    await insert_like(line, ["membership_id", "person_id", "why"], lines)
