"""A person who stands for a web buyer. Their id is negative, which no Telegram user's is."""

import secrets
from datetime import datetime, timedelta

from billing.records.database import atomic, change
from billing.records.models import Membership, Offer, Person, WebPurchase
from billing.selling import offers
from billing.spelling import folded
from billing.tokens import new_token

UNPAID_KEPT = timedelta(days=2)
"""Stripe closes a checkout within a day."""


def new_id() -> int:
    """At random, so that a restore cannot give out one that Stripe already holds."""
    return -1 - secrets.randbits(52)


@atomic
async def make(offer: Offer, placeholder_id: int, address: str, language: str, now: datetime) -> Membership:
    """Always a new one, so that typing an address leads to nothing of its owner's."""
    person = await Person.create(
        telegram_id=placeholder_id, name=address, searchable=folded(address), email=address or None, language=language
    )
    membership = await offers.membership_in(offer, person)
    await change(membership, unclaimed=True)
    await WebPurchase.create(
        membership=membership, lane=membership.lane, token=new_token(), begun_at=now, due_at=now + UNPAID_KEPT
    )
    return membership
