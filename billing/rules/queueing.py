"""Where the days go that are bought from a balance. Its collector counts them from the payment, and we do not."""

from collections.abc import Container
from datetime import datetime

from billing.rules.ledger import BEYOND_A_RACE, FOREVER, Invoice, Ledger


def start_of(bought: Invoice, twins: Container[str], ledger: Ledger, held_until: datetime | None) -> datetime:
    """After the time already held, so that none is lost.

    A payment that raced another gets the other's days instead, which makes it a duplicate. `twins` are those that were
    made on the same bill.
    """
    if bought.endless or held_until == FOREVER:
        return bought.period_start
    rivals = (each for each in ledger.purchases if not bought.renewal and _raced(each, bought, twins, ledger))
    return next((rival.period_start for rival in rivals), max(bought.period_start, held_until or bought.period_start))


def _raced(other: Invoice, bought: Invoice, twins: Container[str], ledger: Ledger) -> bool:
    subscription = ledger.subscription(other.subscription_id)
    goes_on = subscription is not None and subscription.live and not subscription.ending
    is_close = abs(bought.settled_at - other.settled_at) < BEYOND_A_RACE
    return is_close and other.collected and not other.revoked and (goes_on or other.id in twins)
