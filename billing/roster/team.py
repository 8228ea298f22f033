"""A creator's assistants. Owners are named by the settings, and cannot be added or removed here."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum, auto

from tortoise.queryset import QuerySet

from billing import creators
from billing.errors import Denied
from billing.platform import whose
from billing.records.database import atomic
from billing.records.models import Invitation, Person, Teammate
from billing.roster import invitations, people
from billing.tokens import digest
from billing.views import Profile

INVITATION_LASTS = timedelta(days=2)
MOST_ASSISTANTS = 20
"""Open invitations count, since each may become one."""


class TeamRefusal(StrEnum):
    FULL = auto()
    UNKNOWN_INVITATION = auto()
    USED = auto()
    EXPIRED = auto()
    ALREADY_OWNER = auto()
    ALREADY_ASSISTANT = auto()
    ON_ANOTHER_TEAM = auto()
    NOT_AN_ASSISTANT = auto()


@dataclass(frozen=True)
class Team:
    owners: list[Profile]
    assistants: list[Profile]
    open_invitations: int
    is_the_houses: bool


async def of(now: datetime) -> Team:
    invited, creator = await _open(now).count(), await creators.in_hand()
    return Team(await people.owners(), await people.assistants(), invited, creator.is_house)


@atomic
async def invite(by: int, now: datetime) -> tuple[str, datetime]:
    """A token, and when it expires."""
    taken = await Teammate.filter(assistant=True).count() + await _open(now).count()
    if taken >= MOST_ASSISTANTS:
        raise Denied(TeamRefusal.FULL)
    return await invitations.make(by, INVITATION_LASTS, now, to_sell=False)


@atomic
async def withdraw_invitations(now: datetime) -> None:
    await _open(now).update(expires_at=now)


@atomic
async def accept(token: str, telegram_id: int, now: datetime) -> None:
    """Someone who is on the team already does not use the invitation up."""
    invitation = await Invitation.get_or_none(digest=digest(token), to_sell=False)
    if invitation is None:
        raise Denied(TeamRefusal.UNKNOWN_INVITATION)
    person = await Person.get(telegram_id=telegram_id)
    if post := await Teammate.filter(person=person).first():
        raise Denied(TeamRefusal.ALREADY_ASSISTANT if post.assistant else TeamRefusal.ALREADY_OWNER)
    if await whose.team(telegram_id):
        raise Denied(TeamRefusal.ON_ANOTHER_TEAM)
    if invitation.guest_id:
        raise Denied(TeamRefusal.USED)
    if not await _open(now).filter(id=invitation.id).exists():
        raise Denied(TeamRefusal.EXPIRED)
    await invitations.use(invitation, person, now)
    await Teammate.create(person=person, assistant=True)


async def assistant(telegram_id: int) -> Profile:
    return people.profile_of((await _post(telegram_id)).person)


@atomic
async def remove(telegram_id: int) -> Profile:
    post = await _post(telegram_id)
    await post.delete()
    return people.profile_of(post.person)


async def _post(telegram_id: int) -> Teammate:
    posts = Teammate.filter(person__telegram_id=telegram_id, assistant=True)
    post = await posts.select_related("person").first()
    if post is None:
        raise Denied(TeamRefusal.NOT_AN_ASSISTANT)
    return post


def _open(now: datetime) -> QuerySet[Invitation]:
    return invitations.still_open(now, to_sell=False)
