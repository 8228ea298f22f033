"""A hold: a stated reason why removals and our own charges wait. Payments, admissions and cancellations go on."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from tortoise.expressions import Q, Subquery
from tortoise.queryset import QuerySet

from billing.messages import alerts
from billing.operations import outages
from billing.records import walls
from billing.records.database import atomic, change
from billing.records.models import Cover, Due, Hold, Membership, Seat, TimelineEntry
from billing.roster import timeline
from billing.roster.people import profile_of
from billing.rules.seats import Presence, Wanted
from billing.rules.state import ENTITLED, Standing
from billing.views import AlertKind, HoldReason, Profile, Resolution
from billing.work.due import wake

BRAKE_SHARE = 0.2
BRAKE_FLOOR = 5
"""In any hour an offer can lose this many members, or that share of them if it is more."""
BRAKE_WINDOW = timedelta(hours=1)
NAMES_SHOWN = 15

CUT_OFF = {
    HoldReason.ACCOUNT_RESTRICTED: AlertKind.ACCOUNT_RESTRICTED,
    HoldReason.ACCOUNT_DISCONNECTED: AlertKind.ACCOUNT_DISCONNECTED,
    HoldReason.TOKEN_REVOKED: AlertKind.TOKEN_REVOKED,
}
"""Members cannot pay, or cannot be told to. These end with their cause, and nobody can lift them."""

_UNPAID = Standing.GRACE, Standing.LAPSED


@dataclass(frozen=True)
class Preview:
    """What would happen if every hold were lifted."""

    removals: int
    first_removed: tuple[Profile, ...]
    unpaid: int
    unread: int
    """Memberships that are due to be read from Stripe, and may change these figures."""
    last_line: int


@atomic
async def place(reason: HoldReason, now: datetime, offer_id: int | None = None) -> None:
    key = f"{walls.creator_id()}:{reason}:{offer_id}"
    if not await Hold.exists(open_key=key):
        hold = await Hold.create(offer_id=offer_id, reason=reason, open_key=key, placed_at=now)
        await alerts.raise_(CUT_OFF.get(reason, AlertKind.ON_HOLD), hold, now)


@atomic
async def keep_cut_off(reason: HoldReason, now: datetime, *, while_: bool) -> None:
    """When it ends, its time is added to the members' grace, and whatever has been failing is tried at once."""
    if while_:
        await place(reason, now)
    elif hold := await _open().get_or_none(reason=reason):
        await change(hold, open_key=None, lifted_at=now)
        await alerts.resolve([CUT_OFF[reason]], hold, Resolution.FIXED, now)
        await outages.record(hold.placed_at, now)
        for model in Due.__subclasses__():
            await wake(model.filter(failures__gt=0), now)
        await wake(_waiting(), now)
        await wake(Membership.filter(creator_id=walls.creator_id(), standing__in=_UNPAID), now)


async def is_cut_off() -> HoldReason | None:
    hold = await Hold.filter(lifted_at=None, reason__in=list(CUT_OFF)).first()
    return hold.reason if hold else None


@atomic
async def lift_all(now: datetime, *, up_to: int, last_line: int) -> bool:
    """Nothing is let through unseen: a hold after `up_to` stays, and a removal after `last_line` keeps them all."""
    seen = await _open().filter(id__lte=up_to, reason__not_in=list(CUT_OFF))
    if not seen:
        return True
    people = Subquery(_inside().values("person_id"))
    if await TimelineEntry.exists(id__gt=last_line, what=f"wanted: {Wanted.OUT}", person_id__in=people):
        return False
    for hold in seen:
        await change(hold, open_key=None, lifted_at=now)
        await alerts.resolve([AlertKind.ON_HOLD], hold, Resolution.LIFTED, now)
    await wake(Membership.filter(creator_id=walls.creator_id(), standing__in=_UNPAID), now)
    if not await _open().exists():
        await _waiting().update(released=True)
    await wake(_waiting(), now)
    return True


async def newest() -> int | None:
    hold = await _open().order_by("-id").first()
    return hold.id if hold else None


async def applies_to(membership: Membership) -> bool:
    return any(hold.offer_id in (None, membership.offer_id) for hold in await _open())


async def stops_removal(seat: Seat, memberships: list[Membership], now: datetime) -> bool:
    """Call in the transaction that records the intent to ban, so that no two removals slip past the brake together."""
    if seat.expelled:  # The creator ordered it, but an order in a backup may have been withdrawn since.
        return bool(memberships) and await _open().filter(reason=HoldReason.RESTORED).exists()
    if any(membership.watching for membership in memberships):
        return True
    for membership in memberships:
        if not seat.released and await _too_many_removed(seat, membership, now):
            await place(HoldReason.BRAKE, now, membership.offer_id)
    return any([await applies_to(membership) for membership in memberships])


async def preview(now: datetime) -> Preview:
    last_line, inside = await timeline.last_line(), _inside()
    people = {seat.person_id: seat.person for seat in await inside.limit(NAMES_SHOWN).select_related("person")}
    return Preview(
        removals=len({row["person_id"] for row in await inside.values("person_id")}),
        first_removed=tuple(map(profile_of, people.values())),
        unpaid=await Membership.filter(creator_id=walls.creator_id(), standing__in=_UNPAID, watching=False).count(),
        unread=await Membership.filter(Q(due_at__lte=now) | Q(failures__gt=0), creator_id=walls.creator_id()).count(),
        last_line=last_line,
    )


def yet_to_remove() -> QuerySet[Seat]:
    return Seat.filter(Q(removed_at=None) | Q(presence=Presence.INSIDE), wanted=Wanted.OUT)


async def _too_many_removed(seat: Seat, membership: Membership, now: datetime) -> bool:
    recent = Seat.filter(chat_id=seat.chat_id, ban_intended_at__gt=now - BRAKE_WINDOW, problem=None, released=False)
    recent = recent.filter(expelled=False).exclude(id=seat.id)
    in_offer = Membership.filter(offer_id=membership.offer_id)
    removed = await in_offer.filter(person_id__in=Subquery(recent.values("person_id"))).count()
    if removed < BRAKE_FLOOR:
        return False
    paying = await in_offer.filter(standing__in=ENTITLED).count()
    waiting = await _waiting().filter(chat_id=seat.chat_id, ban_intended_at=None).count()
    return removed >= BRAKE_SHARE * (paying + waiting + removed)


def _open() -> QuerySet[Hold]:
    return Hold.filter(lifted_at=None)


def _inside() -> QuerySet[Seat]:
    return _waiting().filter(presence=Presence.INSIDE)


def _waiting() -> QuerySet[Seat]:
    chats = Subquery(Cover.all().values("chat_id"))
    watched = Subquery(
        Membership.filter(creator_id=walls.creator_id(), watching=True, would__isnull=False).values("person_id")
    )
    return yet_to_remove().filter(chat_id__in=chats).exclude(person_id__in=watched)
