"""What a creator sets: how an offer is paid for inside Telegram, and its prices in Stars."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from enum import StrEnum, auto

from tortoise.queryset import QuerySet

from billing.errors import Denied, Why
from billing.records.database import atomic, change
from billing.records.models import Membership, Offer
from billing.rules.ledger import Basis
from billing.rules.money import Interval, Money, Term
from billing.selling import offers, plans
from billing.selling.offer_views import OfferView, offer_view
from billing.services import Services
from billing.stars import bookkeeping, writing
from billing.views import Ways

MOST_STARS = 10_000
"""Telegram's limit for a subscription. It states none for a single payment."""
_PAID_OUT_USD = Decimal("0.013")


class WaysRefusal(StrEnum):
    SHARED_BOT = auto()
    NO_PRICE = auto()
    LAST_PRICE = auto()
    NO_EMAIL = auto()


@dataclass(frozen=True)
class CardMembers:
    count: int
    without_email: int


def can_be_in_stars(term: Term) -> bool:
    return term.interval in (None, Interval.MONTH)


def payout(stars: Money) -> Money:
    """About what the bot's owner gets for them."""
    return Money(round(stars.amount_minor * _PAID_OUT_USD * 100), "usd")


@atomic
async def set_ways(services: Services, code: str, ways: Ways) -> OfferView:
    """Subscriptions that are running go on, whichever way they are paid."""
    offer = await offers.own(code)
    if ways.takes_stars:
        if not (services.creator.is_house or services.creator.bot):  # Stars go to the bot's owner.
            raise Denied(WaysRefusal.SHARED_BOT)
        if not await _priced_terms(offer):
            raise Denied(WaysRefusal.NO_PRICE)
        if not ways.takes_cards and services.mailer is None and await _by_card(offer).exists():
            raise Denied(WaysRefusal.NO_EMAIL)
        await bookkeeping.open_till(services)
    await change(offer, ways=ways)
    return await offer_view(offer)


@atomic
async def set_price(code: str, term_key: str, stars: int | None) -> OfferView:
    """For new purchases. None takes the plan out of Stars."""
    offer = await offers.own(code)
    if not any(plan.term.key == term_key and can_be_in_stars(plan.term) for plan in await plans.on_sale(offer)):
        raise Denied(Why.PLAN_GONE)
    if stars is None and offer.ways.takes_stars and await _priced_terms(offer) == {term_key}:
        raise Denied(WaysRefusal.LAST_PRICE)
    await change(
        offer, star_prices={key: each for key, each in (offer.star_prices | {term_key: stars}).items() if each}
    )
    return await offer_view(offer)


async def card_members(code: str) -> CardMembers:
    members = _by_card(await offers.own(code))
    return CardMembers(await members.count(), await members.filter(person__email__isnull=True).count())


async def are_in_use(now: datetime) -> bool:
    """A subscription in Stars can be read and stopped only by the bot that sold it."""
    return await Offer.exists(ways__not=Ways.CARDS) or await writing.stoppable(now).exists()


async def _priced_terms(offer: Offer) -> set[str]:
    return {plan.term.key for plan in await plans.on_sale(offer) if plan.term.key in offer.star_prices}


def _by_card(offer: Offer) -> QuerySet[Membership]:
    return Membership.filter(offer=offer, renews=True, basis=Basis.SUBSCRIPTION, from_balance=False)
