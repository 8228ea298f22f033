"""Finding, in a whole account, the purchases that this installation made."""

import re
from collections.abc import AsyncIterator
from datetime import datetime

import stripe

from billing.ports import Marked
from billing.stripe.errors import answered
from billing.stripe.labels import BASIS, INSTALLATION, OFFER, PLACEHOLDER, TELEGRAM_ID, label_of
from billing.stripe.listing import listed, since
from billing.stripe.objects import dig, id_of

_ID = re.compile(r"-?[0-9]{1,18}")
Purchase = stripe.Subscription | stripe.Invoice


async def marked(client: stripe.StripeClient, installation_id: str, moment: datetime | None) -> AsyncIterator[Marked]:
    """Each customer once: those with a running subscription or a paid pass or lifetime, or with any made since then."""
    seen: set[str | None] = set()
    with answered():
        async for purchase in _purchases(client, moment):
            if _is_ours(purchase, installation_id) and id_of(purchase.customer) not in seen:
                seen.add(id_of(purchase.customer))
                yield _marked(purchase, installation_id)


async def _purchases(client: stripe.StripeClient, moment: datetime | None) -> AsyncIterator[Purchase]:
    query = {"created": since(moment), "expand": ["data.customer"]}
    async for subscription in listed(client, stripe.Subscription, status="all" if moment else None, **query):
        if subscription.status != "incomplete_expired":
            yield subscription
    async for invoice in listed(client, stripe.Invoice, status=None if moment else "paid", **query):
        if label_of(invoice, BASIS) and invoice.status != "void":
            yield invoice


def _is_ours(purchase: Purchase, installation_id: str) -> bool:
    is_complete = label_of(purchase, OFFER) and _ID.fullmatch(label_of(purchase, TELEGRAM_ID))
    return bool(is_complete) and label_of(purchase, INSTALLATION) == installation_id


def _marked(purchase: Purchase, installation_id: str) -> Marked:
    customer = purchase.customer
    placeholder = label_of(customer, PLACEHOLDER)
    return Marked(
        customer_id=id_of(customer) or "",
        name=dig(customer, "name") or "",
        offer_code=label_of(purchase, OFFER),
        telegram_id=int(placeholder if _ID.fullmatch(placeholder) else label_of(purchase, TELEGRAM_ID)),
        shared=label_of(customer, INSTALLATION) != installation_id,
        email=dig(customer, "email") or "",
        language=next(iter(dig(customer, "preferred_locales") or ()), ""),
    )
