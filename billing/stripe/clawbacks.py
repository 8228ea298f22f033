"""The account's refunds and disputes, a hundred to a read. Unlike its events, Stripe lists them for ever."""

from collections.abc import AsyncIterator
from datetime import datetime

import stripe

from billing.ports import Clawback
from billing.stripe.errors import answered
from billing.stripe.listing import listed, since
from billing.stripe.objects import dig, id_of


async def made_since(client: stripe.StripeClient, moment: datetime | None) -> AsyncIterator[Clawback]:
    query = {"created": since(moment), "expand": ["data.charge"]}
    with answered():
        for listing in (listed(client, stripe.Refund, **query), listed(client, stripe.Dispute, **query)):
            async for each in listing:
                if customer_id := id_of(dig(each, "charge", "customer")):
                    yield Clawback(customer_id, dig(each, "charge", "id"))
