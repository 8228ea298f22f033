"""How the work is keeping up."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from prometheus_client import Counter
from tortoise.functions import Count

from billing.records import walls
from billing.records.models import Alert, Due, Hold, InboxItem, Recovery

API_ERRORS = Counter("doorkeep_api_errors", "Calls that got no usable answer.", ["service"], registry=None)
API_ERRORS.labels("stripe")
API_ERRORS.labels("telegram")


@dataclass(frozen=True)
class Tally:
    open_alerts: int
    open_holds: int
    recoveries: dict[tuple[str, str], int]
    """By how they ended, and by what brought the payment about."""


async def inbox_age(now: datetime) -> timedelta:
    with walls.lifted():
        oldest = await InboxItem.filter(due_at__isnull=False).order_by("received_at").first()
    return now - oldest.received_at if oldest else timedelta()


async def due_lag(now: datetime) -> timedelta:
    """How long the most overdue row has waited."""
    with walls.lifted():
        firsts = [await model.filter(due_at__lte=now).order_by("due_at").first() for model in Due.__subclasses__()]
    return now - min((row.due_at for row in firsts if row and row.due_at), default=now)


async def tally() -> Tally:
    with walls.lifted():
        ended = Recovery.annotate(count=Count("id")).group_by("ending", "cause").values("ending", "cause", "count")
        return Tally(
            open_alerts=await Alert.filter(open_key__isnull=False).count(),
            open_holds=await Hold.filter(lifted_at=None).count(),
            recoveries={(row["ending"] or "open", row["cause"] or "none"): row["count"] for row in await ended},
        )
