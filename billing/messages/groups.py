"""Alerts with one cause. Each stays an alert of its own, and only the message is shared."""

from typing import Any

from tortoise.expressions import F
from tortoise.queryset import QuerySet

from billing.ports import Reason, Refused
from billing.records.models import Alert, AlertGroup, Membership, Seat
from billing.views import AlertKind

MANY = 3
WITH_DEADLINE = AlertKind.UNREACHABLE, AlertKind.TIME_ASKED, AlertKind.VOIDED
GROUPED = (
    *WITH_DEADLINE,
    AlertKind.REMOVAL_FAILED,
    AlertKind.ADMISSION_FAILED,
    AlertKind.MODERATOR_BAN,
    AlertKind.STILL_OUTSIDE,
    AlertKind.UNCLAIMED,
    AlertKind.REMOVAL_HELD,
    AlertKind.NOT_ISSUED,
    AlertKind.SALE_REFUSED,
    AlertKind.STRANGER,
)


async def join(kind: AlertKind, subject: Membership | Seat, cause: Refused | None) -> int | None:
    """The group for an alert that is being raised. Call it in that transaction."""
    if kind not in GROUPED:
        return None
    shared: dict[str, Any] = {
        "kind": kind,
        "reason": cause and cause.reason,
        "detail": cause.detail if cause and cause.reason is Reason.OTHER else "",
    }
    place = {"chat_id": subject.chat_id} if isinstance(subject, Seat) else {"offer_id": subject.offer_id}
    group = await AlertGroup.filter(**shared, **place).first() or await AlertGroup.create(None, **shared, **place)
    await note_change(group.id)
    return int(group.id)


async def note_change(group_id: int | None) -> None:
    """Its message is brought up to date when any of the creator's grouped alerts is next worked."""
    if group_id:
        await AlertGroup.filter(id=group_id).update(changes=F("changes") + 1)


async def show_all_again() -> None:
    await AlertGroup.all().update(changes=F("changes") + 1)


def open_in(group_id: int) -> QuerySet[Alert]:
    return Alert.filter(group_id=group_id, resolution=None)
