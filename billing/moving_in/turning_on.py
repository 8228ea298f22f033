"""Ending the watch on an offer, provided that the creator has seen all that would follow."""

from dataclasses import astuple, dataclass
from datetime import datetime
from enum import StrEnum, auto

from billing.errors import Denied
from billing.moving_in import watching
from billing.moving_in.watching import OfferReport
from billing.operations import holds
from billing.records.database import atomic
from billing.records.models import Membership, TimelineEntry
from billing.roster import timeline
from billing.rules.restraint import Would
from billing.rules.state import Standing
from billing.services import Services
from billing.views import Profile

_FALLS = [f"standing: {standing}" for standing in (Standing.GRACE, Standing.LAPSED, Standing.ENDED)]


class WatchFault(StrEnum):
    NOT_WATCHED = auto()


@dataclass(frozen=True)
class Tally:
    """What a report says, in few enough bytes for a button."""

    warn: int
    charge: int
    change: int
    remove: int
    unread: int

    def exceeds(self, other: "Tally") -> bool:
        return any(ours > theirs for ours, theirs in zip(astuple(self), astuple(other), strict=True))


@dataclass(frozen=True)
class Preview:
    report: OfferReport
    tally: Tally
    last_line: int
    """The timeline's newest when this was made. One member can fall behind as another pays, and change no count."""
    on_hold: bool


async def preview(offer_id: int, now: datetime) -> Preview:
    last_line = await timeline.last_line()
    report = next((each for each in await watching.report(now) if each.offer_id == offer_id), None)
    if report is None:
        raise Denied(WatchFault.NOT_WATCHED)
    tally = Tally(**{would.value: report.would[would].count for would in Would}, unread=report.unread)
    on_hold = await holds.applies_to(Membership(offer_id=offer_id))
    return Preview(report, tally, last_line, on_hold)


@atomic
async def unless_worse(offer_id: int, seen: Tally, last_line: int, now: datetime) -> int | None:
    """Gives how many were watched, or None if it was refused."""
    fallen = TimelineEntry.filter(id__gt=last_line, what__in=_FALLS, membership__offer_id=offer_id)
    fallen = fallen.filter(membership__watching=True, membership__would__isnull=False)
    if (await preview(offer_id, now)).tally.exceeds(seen) or await fallen.exists():
        return None
    return await watching.turn_on(offer_id, now)


async def remind(services: Services, owner: Profile) -> None:
    """A watch that is forgotten gives access away for good."""
    if reports := await watching.report(services.now()):
        unpaid = sum(each.would[would].count for each in reports for would in (Would.WARN, Would.REMOVE))
        await services.office.remind_of_watching(sum(each.watched for each in reports), unpaid, owner)
