"""An offer's prices: those on sale, and those that one person may have.

A plan's price never changes. One that leaves sale stays active in Stripe, for those who have it or may return to it.
"""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto

from billing import creators
from billing.errors import Denied, Why
from billing.memberships.store import labels_for, load_state, policies_of
from billing.records.database import atomic, change
from billing.records.lookups import get
from billing.records.models import Membership, Offer, Payment, Plan
from billing.rules.checkout import keeps_old_price
from billing.rules.ledger import OUR_OWN
from billing.rules.money import Money, Term
from billing.services import Services

MOST_ON_SALE = 8
LONGEST_PASS_DAYS = 730


class PlanFault(StrEnum):
    TOO_MANY = auto()
    OTHER_CURRENCY = auto()
    LAST_ONE = auto()
    OFF_SALE = auto()


@dataclass(frozen=True)
class Draft:
    price: Money
    term: Term
    instead_of: int | None = None

    def displaces(self, plan_id: int, term: Term) -> bool:
        """An offer has one plan on sale for each term."""
        return plan_id == self.instead_of or term == self.term


async def on_sale(offer: Offer) -> list[Plan]:
    """In the order that they are shown."""
    return sorted(await Plan.filter(offer=offer, on_sale=True), key=lambda plan: plan.term.rank)


async def offered_to(offer: Offer, membership: Membership | None, now: datetime) -> list[Plan]:
    """A member's own price comes first while it is held, even in a closed offer, unless today's is lower."""
    await creators.require_open()
    current = await on_sale(offer)
    held = await _held(offer, membership, now) if membership else None
    if held is None:
        if not offer.is_open:
            raise Denied(Why.OFFER_CLOSED)
        return current
    cheaper = (
        plan
        for plan in current
        if (plan.term, plan.currency) == (held.term, held.currency) and plan.amount_minor < held.amount_minor
    )
    return [next(cheaper, held), *(plan for plan in current if offer.is_open and plan.term != held.term)]


def trial_days_for(offer: Offer, membership: Membership | None) -> int:
    return offer.trial_days if membership is None or is_newcomer(membership) else 0


def is_newcomer(membership: Membership) -> bool:
    """They have never held time in the offer, nor tried for a trial."""
    return membership.paid_through is None and membership.trial_card is None


async def put_on_sale(services: Services, offer: Offer, draft: Draft) -> None:
    displaced = await _displaced_by(offer, draft)
    if [(plan.price, plan.term) for plan in displaced] != [(draft.price, draft.term)]:
        await _swap(offer, draft, await create_price(services, offer, draft))


@atomic
async def withdraw(offer: Offer, plan_id: int) -> None:
    current = await on_sale(offer)
    if [plan.id for plan in current] == [plan_id]:
        raise Denied(PlanFault.LAST_ONE)
    await Plan.filter(offer=offer, id=plan_id).update(on_sale=False)


async def discounted(services: Services, offer: Offer, draft: Draft) -> Plan:
    """The hidden plan at this price, made when it is first needed."""
    if plan := await _find_discounted(offer, draft):
        return plan
    return await _add_discounted(offer, draft, await create_price(services, offer, draft))


async def create_price(services: Services, offer: Offer, draft: Draft) -> str:
    labels = labels_for(services, offer.code)
    return await services.collector.create_price(offer.stripe_product_id, draft.price, draft.term.interval, labels)


async def add(offer: Offer, draft: Draft, price_id: str, *, on_sale: bool = True, discounted: bool = False) -> Plan:
    columns = vars(draft.price) | vars(draft.term)
    return await Plan.create(offer=offer, on_sale=on_sale, discounted=discounted, stripe_price_id=price_id, **columns)


async def _held(offer: Offer, membership: Membership, now: datetime) -> Plan | None:
    """What a code made free, or took off a single payment, is not to be had a second time.

    A gift or an outside payment holds no price by itself.
    """
    plan = await get(Plan, membership.plan_id)
    if plan.discounted and (plan.interval is None or plan.amount_minor == 0):
        return None
    if membership.basis in OUR_OWN and not await Payment.exists(
        membership_id=membership.id, plan_id=plan.id, basis__not_in=OUR_OWN
    ):
        return None
    return plan if keeps_old_price(await load_state(membership), policies_of(offer).on(plan.interval), now) else None


async def _displaced_by(offer: Offer, draft: Draft) -> list[Plan]:
    """The plans that leave sale for a new one, provided that it can stand beside the rest."""
    current = await on_sale(offer)
    staying = [plan for plan in current if not draft.displaces(plan.id, plan.term)]
    if len(staying) >= MOST_ON_SALE:
        raise Denied(PlanFault.TOO_MANY)
    if any(plan.currency != draft.price.currency for plan in staying):
        raise Denied(PlanFault.OTHER_CURRENCY)
    return [plan for plan in current if plan not in staying]


@atomic
async def _swap(offer: Offer, draft: Draft, price_id: str) -> None:
    for plan in await _displaced_by(offer, draft):
        await change(plan, on_sale=False)
    await add(offer, draft, price_id)


async def _find_discounted(offer: Offer, draft: Draft) -> Plan | None:
    return await Plan.filter(offer=offer, discounted=True, **vars(draft.price), **vars(draft.term)).first()


@atomic
async def _add_discounted(offer: Offer, draft: Draft, price_id: str) -> Plan:
    return await _find_discounted(offer, draft) or await add(offer, draft, price_id, on_sale=False, discounted=True)
