"""From records to views."""

from billing.memberships.store import is_disconnected, load_related, load_state, policies_of, seats_of
from billing.records.lookups import find, get
from billing.records.models import Chat, Membership, Offer, Payment, Plan
from billing.records.values import from_columns
from billing.roster.people import profile_of
from billing.rules.ledger import OUR_OWN, Basis
from billing.rules.money import STARS, Interval, Money
from billing.rules.seats import Presence
from billing.rules.state import State, Wish
from billing.views import ChatView, MembershipView, PaymentView, PlanView, Presentation, SeatView


def chat_view(chat: Chat) -> ChatView:
    return ChatView(chat.id, chat.title, chat.is_channel, chat.can_invite, chat.can_ban)


def plan_view(offer: Offer, plan: Plan) -> PlanView:
    interval = plan.interval or Interval.MONTH
    grace = policies_of(offer).on(interval).grace_on(interval)
    stars = offer.star_prices.get(plan.term.key)
    return PlanView(plan.id, plan.price, plan.interval, plan.days, grace, Money(stars, STARS) if stars else None)


async def membership_view(membership_id: int) -> MembershipView:
    membership = await get(Membership, membership_id)
    await load_related(membership)
    seats = [
        SeatView(
            chat_view(seat.chat),
            seat.presence,
            seat.invite_link if seat.presence is Presence.OUTSIDE else None,
            seat.barred,
            stuck=seat.problem is not None,
        )
        for seat in await seats_of(membership)
    ]
    state, plan = await load_state(membership), plan_view(membership.offer, membership.plan)
    return MembershipView(
        id=membership.id,
        member=profile_of(membership.person),
        offer_code=membership.offer.code,
        offer_name=membership.offer.name,
        offer_is_open=membership.offer.is_open,
        ways=membership.offer.ways,
        presentation=from_columns(Presentation, membership.offer),
        plan=plan.at(state.own_price or plan.price),
        can_change_plan=await _can_change_plan(membership, state),
        state=state,
        seats=tuple(seats),
        watching=membership.watching,
        cancellation_is_stranded=state.wish is Wish.CANCEL and await is_disconnected(membership),
    )


async def payment_views(membership_id: int) -> list[PaymentView]:
    """Newest first."""
    rows = sorted(await find(Payment, membership_id=membership_id), key=lambda row: (row.paid_at, row.id), reverse=True)
    return [
        PaymentView(
            id=row.id,
            basis=row.basis,
            amount=Money(row.amount_minor, row.currency),
            returned=Money(row.returned_minor, row.currency),
            paid_at=row.paid_at,
            period_start=row.period_start,
            period_end=row.period_end,
            dispute=row.dispute,
            can_be_taken_back=row.taken_back_at is None and (row.refundable or row.basis in OUR_OWN),
            receipt_url=row.receipt_url,
        )
        for row in rows
    ]


async def _can_change_plan(membership: Membership, state: State) -> bool:
    if not (state.standing.owes_nothing and state.renews and state.basis is Basis.SUBSCRIPTION) or state.from_balance:
        return False
    plans = await find(Plan, offer_id=membership.offer_id, on_sale=True)
    return any(not plan.days and plan.interval != membership.plan.interval for plan in plans)
