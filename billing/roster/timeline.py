"""A line for every change in a member's story: what, why, and who caused it."""

from datetime import datetime

from billing.records.models import Membership, Seat, TimelineEntry
from billing.rules.seats import Presence


def seen(presence: Presence) -> str:
    """The line for what Telegram has shown of a seat."""
    return f"presence: {presence}"


async def note(
    subject: Membership | Seat,
    now: datetime,
    what: str,
    why: object = "",
    by: int | None = None,
    *,
    key: str | None = None,
) -> None:
    about = {"membership_id": subject.id} if isinstance(subject, Membership) else {"chat_id": subject.chat_id}
    await TimelineEntry.create(
        None, person_id=subject.person_id, at=now, what=what, why=why or "", actor_id=by, key=key, **about
    )


async def last_line() -> int:
    """A button can carry it, to tell what has happened since its message was written."""
    last = await TimelineEntry.all().order_by("-id").first()
    return last.id if last else 0
