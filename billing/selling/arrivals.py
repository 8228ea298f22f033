"""Someone opens an offer's link: what it carried, and what they are offered."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Self

from billing.errors import Denied, Why
from billing.records.database import atomic, change
from billing.records.lookups import person_with
from billing.records.models import Membership, Offer, Person, Plan, Promo
from billing.rules.discounts import PromoFault
from billing.selling import offers, plans, promos
from billing.selling.offer_views import OfferView, offer_view

LONGEST_TAG = 32
_PAYLOAD = re.compile(rf"({offers.CODE})(?:_({offers.CODE}))?(?:-([a-z0-9_-]*))?")


@dataclass(frozen=True)
class Link:
    """What follows `?start=`: the offer's code, then `_` and a promo code's key, then `-` and a source tag."""

    offer_code: str
    promo_key: str | None = None
    tag: str = ""

    @classmethod
    def read(cls, payload: str) -> Self:
        if found := _PAYLOAD.fullmatch(payload.strip().lower()):
            return cls(found[1], found[2], (found[3] or "")[:LONGEST_TAG])
        raise Denied(Why.NOT_FOUND)

    @property
    def payload(self) -> str:
        return self.offer_code + (f"_{self.promo_key}" if self.promo_key else "") + (f"-{self.tag}" if self.tag else "")


@dataclass(frozen=True)
class Pitch:
    offer: OfferView
    """With the plans and the trial that this person may have."""
    quotes: Mapping[int, promos.Quote] = field(default_factory=dict)
    """What their code makes of each plan that it works with, by the plan's id."""
    dead_code: PromoFault | None = None
    """Why the code in their link is of no use."""


def read_tag(text: str) -> str | None:
    """Telegram allows few characters in a link."""
    tag = "-".join(text.strip().lstrip("#@").lower().split())
    return tag if re.fullmatch(rf"[a-z0-9_-]{{1,{LONGEST_TAG}}}", tag) else None


async def arrive(link: Link, telegram_id: int, now: datetime) -> Pitch:
    """The offer as this person may buy it, if they can be let in. Nothing is made in Stripe."""
    offer = await offers.own(link.offer_code)
    membership = await Membership.get_or_none(offer=offer, person_id=person_with(telegram_id))
    offered, view = await _as_offered(offer, membership, now)
    if telegram_id > 0 and not (view.by_card or view.in_stars):  # The web always takes cards.
        raise Denied(Why.OFFER_CLOSED)
    if link.tag or link.promo_key:
        membership = await _note_source(offer, telegram_id, link.tag)
    if membership is None:
        return Pitch(view)
    dead_code = await _take_code(link.promo_key, offered, membership, now) if link.promo_key else None
    quotes = await _quotes(await Promo.get_or_none(id=membership.promo_id or 0), offered, membership, now)
    return Pitch(view, {} if isinstance(quotes, PromoFault) else quotes, dead_code)


async def to_anyone(link: Link, now: datetime) -> Pitch:
    """The offer as a newcomer may buy it. Nothing is written."""
    offer = await offers.own(link.offer_code)
    offered, view = await _as_offered(offer, None, now)
    if link.promo_key is None:
        return Pitch(view)
    promo = await Promo.get_or_none(offer_id=offer.id, key=link.promo_key)
    quotes = await _quotes(promo, offered, Membership(offer_id=offer.id), now)
    return Pitch(view, dead_code=quotes) if isinstance(quotes, PromoFault) else Pitch(view, quotes)


async def offers_concerning(telegram_id: int) -> list[OfferView]:
    """Those that they have had dealings with, or else those on sale."""
    theirs = await Membership.filter(person__telegram_id=telegram_id).order_by("id").select_related("offer")
    return [await offer_view(membership.offer) for membership in theirs] or await offers.on_sale()


async def _as_offered(offer: Offer, membership: Membership | None, now: datetime) -> tuple[list[Plan], OfferView]:
    offered = await plans.offered_to(offer, membership, now)
    view = replace(await offer_view(offer, offered), trial_days=plans.trial_days_for(offer, membership))
    if not all(chat.can_invite for chat in view.chats):
        raise Denied(Why.CANNOT_ADMIT)
    return offered, view


@atomic
async def _note_source(offer: Offer, telegram_id: int, tag: str) -> Membership:
    """The last tag before they first hold time gets the credit, for good."""
    membership = await offers.membership_in(offer, await Person.get(telegram_id=telegram_id))
    if tag and membership.paid_through is None:
        await change(membership, source=tag)
    return membership


async def _take_code(key: str, offered: list[Plan], membership: Membership, now: datetime) -> PromoFault | None:
    """A dead code does not take the place of one that they already hold."""
    promo = await Promo.get_or_none(offer_id=membership.offer_id, key=key)
    quotes = await _quotes(promo, offered, membership, now)
    if isinstance(quotes, PromoFault):
        return quotes
    await change(membership, promo_id=promo and promo.id)
    return None


async def _quotes(
    promo: Promo | None, offered: list[Plan], membership: Membership, now: datetime
) -> dict[int, promos.Quote] | PromoFault:
    if promo is None:
        return PromoFault.UNKNOWN
    quotes, faults = {}, []
    for plan in offered:
        try:
            quotes[plan.id] = await _quote(promo, plan, membership, now)
        except Denied as denied:
            faults.append(PromoFault(denied.why))
    return quotes or faults[0]


async def _quote(promo: Promo, plan: Plan, membership: Membership, now: datetime) -> promos.Quote:
    """As the checkout will have it: a subscription that begins after time already held has no payment today."""
    quote = await promos.quote(promo, plan, membership, now)
    if membership.standing.owes_nothing and quote.renews_at_price not in (None, quote.due_now):
        raise Denied(PromoFault.NOTHING_DUE_YET)
    return quote
