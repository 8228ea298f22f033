"""Refunds and disputes that no event told us of. A membership's charges are read only once one is suspected."""

from collections import defaultdict
from collections.abc import Mapping, Set
from datetime import datetime, timedelta

from billing.memberships.store import served_by, suspect_clawback
from billing.services import Services

EVENTS_LAST = timedelta(days=29)
"""Stripe lists an event for 30 days."""

Charges = Mapping[str, Set[str]]
"""The ids of the charges concerned, by customer."""


async def find(services: Services, since: datetime | None = None) -> Charges:
    """Only our members', since the account may sell other things."""
    found: defaultdict[str, set[str]] = defaultdict(set)
    async for clawback in services.collector.clawbacks(since):
        if await served_by(clawback.customer_id):
            found[clawback.customer_id].add(clawback.charge_id)
    return dict(found)


async def catch_up(services: Services, since: datetime) -> None:
    for customer_id, charge_ids in (await find(services, since)).items():
        await suspect_all(customer_id, charge_ids, services.now())


async def suspect_all(customer_id: str, charge_ids: Set[str], now: datetime) -> None:
    for charge_id in sorted(charge_ids):
        await suspect_clawback(customer_id, charge_id, now)
