"""Using a promo code at a checkout.

A discount that lasts is a hidden plan at the lower price, so a renewal, a successor and a held price all keep it with
no further thought. Only a discount on a subscription's first payment is a coupon.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

from billing.errors import Denied
from billing.memberships.store import labels_for
from billing.records.database import atomic, change
from billing.records.lookups import get
from billing.records.models import Membership, Offer, Plan, Promo, Redemption
from billing.records.values import from_json
from billing.rules.discounts import Discount, PromoFault, read_code, reduced
from billing.rules.ledger import Ledger
from billing.rules.money import Money
from billing.selling import plans
from billing.services import Services
from billing.work.due import wake

RESERVATION = timedelta(hours=2)
"""How long a checkout keeps one of a code's uses from everyone else, unless its payment is on its way."""


@dataclass(frozen=True)
class Quote:
    code: str
    due_now: Money
    renews_at_price: Money | None
    """None for a single payment."""


@dataclass(frozen=True)
class Deal:
    plan: Plan
    coupon_id: str | None


def discount_of(promo: Promo) -> Discount:
    return from_json(Discount, promo.discount)


async def named(offer: Offer, typed: str) -> Promo:
    """The newest, since the name of a dead code can be used again."""
    code = read_code(typed)
    promo = await Promo.filter(offer=offer, code=code).order_by("-id").first() if code else None
    if promo is None:
        raise Denied(PromoFault.UNKNOWN)
    return promo


def why_over(promo: Promo, uses: int, now: datetime) -> PromoFault | None:
    if promo.ended:
        return PromoFault.ENDED
    if promo.expires_at and now >= promo.expires_at:
        return PromoFault.EXPIRED
    return PromoFault.USED_UP if promo.most_uses is not None and uses >= promo.most_uses else None


async def quote(promo: Promo, plan: Plan, membership: Membership, now: datetime) -> Quote:
    await _require_live(promo, membership, now)
    discount = discount_of(promo)
    due_now = PromoFault.ALREADY_DISCOUNTED if plan.discounted else reduced(plan.price, discount.off)
    if isinstance(due_now, PromoFault):
        raise Denied(due_now)
    later = due_now if discount.for_ever else plan.price
    return Quote(promo.code, due_now, later if plan.interval else None)


async def reserve(services: Services, promo: Promo, plan: Plan, membership: Membership) -> Deal:
    """The use is reserved last, so that Stripe's silence reserves none."""
    quoted, offer = await quote(promo, plan, membership, services.now()), await get(Offer, promo.offer_id)
    if plan.interval and not discount_of(promo).for_ever:
        deal = Deal(plan, await _coupon(services, offer, promo))
    else:
        deal = Deal(await plans.discounted(services, offer, plans.Draft(quoted.due_now, plan.term)), None)
    await _reserve_use(promo.id, membership, services.now())
    return deal


@atomic
async def release(membership: Membership) -> None:
    await Redemption.filter(membership_id=membership.id, redeemed_at=None).delete()
    await change(membership, code_reserved_until=None)


async def release_if_abandoned(membership: Membership, ledger: Ledger, now: datetime) -> None:
    """Only a read can say that nothing is left to pay at the code's price. Its card form is closed with it."""
    payable = any(each.owed and ledger.is_first_payment(each) for each in ledger.invoices)
    if membership.code_reserved_until and now >= membership.code_reserved_until and not payable:
        await release(membership)
        await change(membership, stripe_setup_id=None)


@atomic
async def redeem(membership: Membership, now: datetime) -> None:
    await Redemption.filter(membership_id=membership.id, redeemed_at=None).update(redeemed_at=now)
    await change(membership, promo_id=None, code_reserved_until=None)


async def _require_live(promo: Promo, membership: Membership, now: datetime) -> None:
    uses = Redemption.filter(promo_id=promo.id)
    if await uses.filter(membership_id=membership.id, redeemed_at__isnull=False).exists():
        raise Denied(PromoFault.ALREADY_USED)
    if fault := why_over(promo, await uses.exclude(membership_id=membership.id).count(), now):
        raise Denied(fault)


@atomic
async def _reserve_use(promo_id: int, membership: Membership, now: datetime) -> None:
    await _require_live(await get(Promo, promo_id), membership, now)
    await release(membership)
    await Redemption.create(promo_id=promo_id, membership_id=membership.id)
    await change(membership, code_reserved_until=now + RESERVATION)
    await wake(Membership.filter(id=membership.id), now)


async def _coupon(services: Services, offer: Offer, promo: Promo) -> str:
    coupon_id = promo.stripe_coupon_id or await services.collector.create_coupon(
        promo.code, discount_of(promo).off, labels_for(services, offer.code)
    )
    await change(promo, stripe_coupon_id=coupon_id)
    return coupon_id
