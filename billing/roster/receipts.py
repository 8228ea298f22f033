"""A buyer's own payments, across their memberships."""

from dataclasses import dataclass, replace

from billing.records.models import Membership
from billing.rules.ledger import OUR_OWN
from billing.showing import payment_views
from billing.views import PaymentView


@dataclass(frozen=True)
class Receipt:
    offer_name: str
    payment: PaymentView


async def of(telegram_id: int, offer_code: str | None, *, on_the_web: bool = False) -> list[Receipt]:
    """A gift or an outside payment that was undone was a mistake, and is left out.

    In Telegram, an offer that takes only Stars leads to no page of Stripe's.
    """
    memberships = Membership.filter(person__telegram_id=telegram_id).select_related("offer")
    return [
        Receipt(
            membership.offer.name,
            payment if on_the_web or membership.offer.ways.takes_cards else replace(payment, receipt_url=None),
        )
        for membership in await memberships
        if offer_code in (None, membership.offer.code)
        for payment in await payment_views(membership.id)
        if payment.can_be_taken_back or payment.basis not in OUR_OWN
    ]


def newest_first(receipts: list[Receipt]) -> list[Receipt]:
    return sorted(receipts, key=lambda each: (each.payment.paid_at, each.payment.id), reverse=True)
