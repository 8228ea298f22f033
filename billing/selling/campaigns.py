"""A creator's promo codes: making them, seeing how they do, and ending them."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto

from billing.errors import Denied, Why
from billing.records.database import atomic, change
from billing.records.models import Offer, Promo, Redemption
from billing.records.values import to_json
from billing.rules.discounts import Discount, PromoFault, reduced
from billing.selling import offers, plans, promos

MOST_USES = 1_000_000


class CampaignFault(StrEnum):
    CODE_TAKEN = auto()
    PRICES_CHANGED = auto()


@dataclass(frozen=True)
class Campaign:
    key: str
    """Chosen when the dialog begins, so that saving twice makes one code."""
    offer_code: str
    code: str
    discount: Discount
    most_uses: int | None
    expires_at: datetime | None
    uses: int = 0
    over: PromoFault | None = None


@atomic
async def start(draft: Campaign, now: datetime) -> Campaign:
    offer = await offers.own(draft.offer_code)
    if not await Promo.exists(key=draft.key):
        await require_free(draft.offer_code, draft.code, now)
        if any(isinstance(reduced(plan.price, draft.discount.off), PromoFault) for plan in await plans.on_sale(offer)):
            raise Denied(CampaignFault.PRICES_CHANGED)
        await Promo.create(
            offer=offer,
            key=draft.key,
            code=draft.code,
            discount=to_json(draft.discount),
            most_uses=draft.most_uses,
            expires_at=draft.expires_at,
        )
    return await one(draft.key, now)


async def require_free(offer_code: str, code: str, now: datetime) -> None:
    offer = await offers.own(offer_code)
    newest = await Promo.filter(offer=offer, code=code).order_by("-id").first()
    if newest and not (await _campaign(offer, newest, now)).over:
        raise Denied(CampaignFault.CODE_TAKEN)


async def end(key: str, now: datetime) -> Campaign:
    """Those who have its discount keep it."""
    await change(await _own(key), ended=True)
    return await one(key, now)


async def one(key: str, now: datetime) -> Campaign:
    promo = await _own(key)
    return await _campaign(promo.offer, promo, now)


async def of_offer(offer_code: str, now: datetime, *, skip: int, most: int) -> list[Campaign]:
    """Newest first, with the ended ones last."""
    offer = await offers.own(offer_code)
    rows = await Promo.filter(offer=offer).order_by("ended", "-id").offset(skip).limit(most)
    return [await _campaign(offer, promo, now) for promo in rows]


async def _own(key: str) -> Promo:
    if promo := await Promo.filter(key=key).select_related("offer").first():
        return promo
    raise Denied(Why.NOT_FOUND)


async def _campaign(offer: Offer, promo: Promo, now: datetime) -> Campaign:
    uses = await Redemption.filter(promo_id=promo.id, redeemed_at__isnull=False).count()
    discount, over = promos.discount_of(promo), promos.why_over(promo, uses, now)
    return Campaign(promo.key, offer.code, promo.code, discount, promo.most_uses, promo.expires_at, uses, over)
