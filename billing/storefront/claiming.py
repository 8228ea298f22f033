"""Tying a web purchase to a Telegram account. The placeholder's lane is always taken before the member's."""

from dataclasses import dataclass
from enum import StrEnum, auto

from billing.door.seats import look_at
from billing.errors import Denied, Why
from billing.memberships import wishes
from billing.memberships.giving import FURTHEST_RENEWAL
from billing.memberships.review import review_now
from billing.memberships.store import load_related, seats_of
from billing.records.lookups import get
from billing.records.models import Membership, Person, Redemption, WebPurchase
from billing.rules import claims
from billing.rules.claims import Verdict
from billing.selling import offers, plans
from billing.services import Services
from billing.storefront import handover
from billing.tokens import is_token
from billing.work.lease import holding


class ClaimingRefusal(StrEnum):
    DEAD_LINK = auto()
    OVER = auto()
    BARRED = auto()


@dataclass(frozen=True)
class PurchaseView:
    token: str
    offer_name: str
    address: str
    verdict: Verdict | None
    """None until it is claimed."""


async def behind_link(token: str, telegram_id: int) -> PurchaseView:
    purchase = await _open_to(token, telegram_id)
    bought = await get(Membership, purchase.membership_id)
    if bought.unclaimed and not bought.standing.owes_nothing:
        raise Denied(ClaimingRefusal.OVER)
    await load_related(bought)
    return PurchaseView(token, bought.offer.name, bought.person.email or "", purchase.verdict)


async def claim(services: Services, token: str, telegram_id: int) -> PurchaseView:
    """Safe to repeat."""
    services.throttle.count(telegram_id, services.now())
    async with holding(services, (await _open_to(token, telegram_id)).lane):
        purchase = await _open_to(token, telegram_id)
        if purchase.verdict is None:
            await tie(services, purchase, await Person.get(telegram_id=telegram_id))
    return await behind_link(token, telegram_id)


async def tie(services: Services, purchase: WebPurchase, person: Person, *, made_before: bool = False) -> Membership:
    """Gives the person's own membership. Hold the placeholder's lane.

    A claim that was `made_before` a restore stands, whatever has become of the purchase since.
    """
    web = await get(Membership, purchase.membership_id)
    bought = await review_now(services, web)
    if not (bought.state.standing.owes_nothing or made_before):
        raise Denied(ClaimingRefusal.OVER)
    own = await offers.membership_in(web.offer, person)
    async with holding(services, own.lane):
        for known in await seats_of(own):
            if (await look_at(services, known) or known).barred:
                raise Denied(ClaimingRefusal.BARRED)
        held, now = await review_now(services, own), services.now()
        if held.position.disputed:
            raise Denied(Why.DISPUTED)
        is_new, code_had = plans.is_newcomer(own), await _share_a_code(web, own)
        verdict = claims.verdict(
            bought.state, held.state, now + FURTHEST_RENEWAL, now, is_new=is_new, code_had=code_had
        )
        if verdict is Verdict.CONTINUES:
            await handover.take_over(purchase, web, bought, own, held, now)
            await wishes.see_through(services, own)
            return own
    await handover.turn_away(purchase, web, bought, person, verdict, now)
    await wishes.see_through(services, web)
    return own


async def _open_to(token: str, telegram_id: int) -> WebPurchase:
    purchase = await WebPurchase.filter(token=token).select_related("claimant").first() if is_token(token) else None
    if purchase is None or (purchase.claimant and purchase.claimant.telegram_id != telegram_id):
        raise Denied(ClaimingRefusal.DEAD_LINK)
    return purchase


async def _share_a_code(web: Membership, own: Membership) -> bool:
    redeemed = Redemption.filter(redeemed_at__isnull=False)
    used = [each.promo_id for each in await redeemed.filter(membership_id=web.id)]
    return await redeemed.filter(membership_id=own.id, promo_id__in=used).exists()
