"""An offer, as the chat is shown it."""

from collections.abc import Sequence
from dataclasses import dataclass

from billing.memberships.store import policies_of
from billing.records.models import Cover, Offer, Plan
from billing.records.values import from_columns
from billing.rules.policy import Policies
from billing.rules.state import Debits
from billing.selling.plans import on_sale
from billing.showing import chat_view, plan_view
from billing.views import ChatView, PlanView, Presentation, Ways


@dataclass(frozen=True)
class OfferView:
    code: str
    name: str
    is_open: bool
    plans: tuple[PlanView, ...]
    """Never empty."""
    trial_days: int
    presentation: Presentation
    chats: tuple[ChatView, ...]
    policies: Policies
    debits: Debits
    ways: Ways

    @property
    def currency(self) -> str:
        return self.plans[0].price.currency

    @property
    def by_card(self) -> tuple[PlanView, ...]:
        """Inside Telegram."""
        return self.plans if self.ways.takes_cards else ()

    @property
    def in_stars(self) -> tuple[PlanView, ...]:
        return tuple(plan.at(plan.stars) for plan in self.plans if plan.stars and self.ways.takes_stars)

    @property
    def subscriptions(self) -> list[PlanView]:
        return [plan for plan in self.plans if plan.interval]


async def offer_view(offer: Offer, plans: Sequence[Plan] = ()) -> OfferView:
    """With the plans on sale, unless others are given."""
    covers = await Cover.filter(offer=offer).order_by("id").select_related("chat")
    return from_columns(
        OfferView,
        offer,
        plans=tuple(plan_view(offer, plan) for plan in plans or await on_sale(offer)),
        presentation=from_columns(Presentation, offer),
        chats=tuple(chat_view(cover.chat) for cover in covers),
        policies=policies_of(offer),
    )
