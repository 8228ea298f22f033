"""Looking at the guest's lane."""

from billing.memberships.store import can_admit, seats_of
from billing.operations import holds
from billing.ports import Reason
from billing.records.models import Leap, Membership, Notice, Offer, Person, Rehearsal, Seat, Unreachable
from billing.rehearsal.steps import Sight
from billing.rehearsal.values import Problem, RehearsalView, Snag
from billing.roster.people import profile_of
from billing.rules.state import Standing
from billing.services import Services
from billing.showing import chat_view, membership_view

AT_REST = Standing.PENDING, Standing.ENDED
"""Time changes nothing for these, so they can share a lane that leaps."""


async def view_of(rehearsal: Rehearsal) -> RehearsalView:
    offer = await Offer.get(id=rehearsal.offer_id)
    guest = profile_of(await Person.get(id=rehearsal.guest_id)) if rehearsal.guest_id else None
    return RehearsalView(rehearsal.id, rehearsal.token, offer.name, rehearsal.step, guest, rehearsal.finale is not None)


async def membership_of(rehearsal: Rehearsal) -> Membership:
    return await Membership.get(offer_id=rehearsal.offer_id, person_id=rehearsal.guest_id)


async def has_work(services: Services, lane: str) -> bool:
    """Something in the lane is due, or has failed and is waiting for its next try."""
    for model in (Membership, Seat, Notice):
        rows = model.filter(lane=lane)
        if await rows.filter(due_at__lte=services.clock.now()).exists() or await rows.filter(failures__gt=0).exists():
            return True
    return False


async def sight_of(services: Services, rehearsal: Rehearsal) -> Sight:
    """Call it holding the guest's lane."""
    membership = await membership_of(rehearsal)
    view, seats = await membership_view(membership.id), await seats_of(membership)
    sent = await Notice.filter(membership=membership, sent_at__isnull=False)
    unreachable = await Unreachable.get_or_none(person_id=membership.person_id, bot_id=services.bot_id)
    others = Membership.filter(lane=membership.lane, standing__not_in=AT_REST).exclude(id=membership.id)
    return Sight(
        now=services.now(),
        state=view.state,
        seats=view.seats,
        refusal=next((_refused(seat, seat.problem) for seat in seats if seat.problem), None),
        shut=next((_refused(seat, _lacking(seat)) for seat in seats if not can_admit(seat)), None),
        delivered=frozenset(notice.kind for notice in sent),
        unreachable=unreachable.reason if unreachable else None,
        heard=frozenset(rehearsal.heard),
        on_hold=await holds.applies_to(membership),
        has_other_offer=await others.exists(),
        has_leapt=await Leap.exists(lane=membership.lane),
    )


def _lacking(seat: Seat) -> Reason:
    return Reason.NO_BAN_RIGHT if seat.chat.can_invite else Reason.NO_INVITE_RIGHT


def _refused(seat: Seat, reason: Reason) -> Problem:
    return Problem(Snag.REFUSED, chat=chat_view(seat.chat), reason=reason)
