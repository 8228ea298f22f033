"""Problems that stay open for a creator until they are resolved."""

from collections.abc import Iterable
from datetime import datetime

from billing.messages import groups
from billing.ports import Refused
from billing.records import walls
from billing.records.database import atomic, change
from billing.records.lookups import find
from billing.records.models import Alert, Chat, Creator, Hold, Membership, Seat
from billing.views import AlertKind, Resolution
from billing.work.due import wake
from billing.work.lane_time import real

Subject = Creator | Chat | Hold | Membership | Seat


@atomic
async def raise_(
    kind: AlertKind, subject: Subject, now: datetime, *, cause: Refused | None = None, again: bool = False
) -> None:
    """An alert that is already open is announced again only if its cause has changed, or `again` says so."""
    reason, detail = (cause.reason, cause.detail) if cause else (None, "")
    alert = await Alert.get_or_none(open_key=_key(kind, subject))
    if alert and not again and alert.reason is reason:
        return
    group_id = await groups.join(kind, subject, cause) if isinstance(subject, Membership | Seat) else None
    if alert is None:
        await Alert.create(
            None,
            kind=kind,
            open_key=_key(kind, subject),
            group_id=group_id,
            reason=reason,
            detail=detail,
            raised_at=now,
            due_at=real(now),
            lane=f"creator:{walls.creator_id()}",
            **_about(subject),
        )
    else:
        await groups.note_change(alert.group_id)
        await change(
            alert, group_id=group_id, reason=reason, detail=detail, raised_at=now, announcements=alert.announcements + 1
        )
        await wake(Alert.filter(id=alert.id), now)


@atomic
async def resolve(kinds: Iterable[AlertKind], subject: Subject, resolution: Resolution, now: datetime) -> None:
    for alert in await Alert.filter(open_key__in=[_key(kind, subject) for kind in kinds]):
        await close(alert, resolution, now)


@atomic
async def close(alert: Alert, resolution: Resolution, now: datetime) -> None:
    await change(alert, open_key=None, resolution=resolution, resolved_at=now)
    await groups.note_change(alert.group_id)
    await wake(Alert.filter(id=alert.id), now)


async def open_about(membership: Membership) -> set[AlertKind]:
    return {alert.kind for alert in await find(Alert, membership_id=membership.id) if alert.resolution is None}


async def was_dismissed(kind: AlertKind, membership: Membership, *, since: datetime) -> bool:
    return await Alert.exists(kind=kind, membership=membership, resolution=Resolution.DISMISSED, resolved_at__gte=since)


async def keep(kind: AlertKind, subject: Subject, now: datetime, *, while_: bool, cause: Refused | None = None) -> None:
    """For an alert that is open exactly while a condition holds."""
    if while_:
        await raise_(kind, subject, now, cause=cause)
    else:
        await resolve([kind], subject, Resolution.FIXED, now)


def _key(kind: AlertKind, subject: Subject) -> str:
    return f"{kind}:{subject.id}"


def _about(subject: Subject) -> dict[str, int]:
    match subject:
        case Creator():
            return {}
        case Chat():
            return {"chat_id": subject.id}
        case Hold():
            return {"hold_id": subject.id}
        case Membership():
            return {"person_id": subject.person_id, "membership_id": subject.id}
        case Seat():
            return {"person_id": subject.person_id, "chat_id": subject.chat_id}
