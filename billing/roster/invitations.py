"""Links that make one person an assistant or, with `to_sell`, a creator on the platform."""

from datetime import datetime, timedelta

from tortoise.expressions import Subquery
from tortoise.queryset import QuerySet

from billing.records.database import change
from billing.records.models import Invitation, Person, Teammate
from billing.tokens import digest, new_token


async def make(by: int, lasts: timedelta, now: datetime, *, to_sell: bool) -> tuple[str, datetime]:
    """A token, and when it expires."""
    token, expires_at, inviter = new_token(), now + lasts, await Person.get(telegram_id=by)
    await Invitation.create(inviter=inviter, digest=digest(token), expires_at=expires_at, to_sell=to_sell)
    return token, expires_at


def still_open(now: datetime, *, to_sell: bool) -> QuerySet[Invitation]:
    """An invitation dies when its sender stops being an owner."""
    owners = Subquery(Teammate.filter(assistant=False).values("person_id"))
    return Invitation.filter(to_sell=to_sell, guest_id=None, expires_at__gt=now, inviter_id__in=owners)


async def use(invitation: Invitation, person: Person, now: datetime) -> None:
    await change(invitation, guest_id=person.id, expires_at=now)
