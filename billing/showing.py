"""From records to views."""

from billing.memberships.store import load_related, load_state, policies_of, seats_of
from billing.people import profile_of
from billing.records.lookups import get
from billing.records.models import Chat, Cover, Membership, Offer, Plan
from billing.rules.money import Money
from billing.rules.seats import Presence
from billing.views import ChatView, MembershipView, OfferView, PlanView, SeatView


def chat_view(chat: Chat) -> ChatView:
    return ChatView(chat.id, chat.title, chat.is_channel, chat.can_invite, chat.can_ban)


def plan_view(offer: Offer, plan: Plan) -> PlanView:
    grace = policies_of(offer).on(plan.interval).grace_on(plan.interval)
    return PlanView(plan.id, Money(plan.amount_minor, plan.currency), plan.interval, grace)


async def offer_view(offer: Offer, plan: Plan) -> OfferView:
    covers = await Cover.filter(offer=offer).order_by("id").select_related("chat")
    chats = tuple(chat_view(cover.chat) for cover in covers)
    return OfferView(
        offer.code, offer.name, offer.is_open, plan_view(offer, plan), chats, policies_of(offer), offer.debits
    )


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
    return MembershipView(
        member=profile_of(membership.person),
        offer_code=membership.offer.code,
        offer_name=membership.offer.name,
        offer_is_open=membership.offer.is_open,
        plan=plan_view(membership.offer, membership.plan),
        state=await load_state(membership),
        seats=tuple(seats),
    )
