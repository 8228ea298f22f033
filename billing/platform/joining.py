"""Becoming a creator. Applications and invitations are the house's, so call these within its walls."""

from datetime import datetime, timedelta
from enum import StrEnum, auto

from billing.errors import Denied
from billing.platform import whose
from billing.platform.accounts import LONGEST_NAME
from billing.platform.admission import Admission
from billing.records import walls
from billing.records.database import atomic, change
from billing.records.models import Application, Creator, Invitation, Person, Teammate
from billing.roster import invitations, people
from billing.services import Services
from billing.tokens import digest
from billing.views import Profile

INVITATION_LASTS = timedelta(days=7)
MOST_CREATORS = 1000
MOST_WAITING = 200


class JoinRefusal(StrEnum):
    ON_A_TEAM = auto()
    BY_INVITATION = auto()
    WAITING = auto()
    DECLINED = auto()
    DEAD_INVITATION = auto()
    FULL = auto()
    ANSWERED = auto()
    JOINED_A_TEAM = auto()


async def require_welcome(services: Services, telegram_id: int, token: str | None) -> None:
    """Changes nothing. An invitation outweighs an earlier refusal."""
    if await whose.team(telegram_id):
        raise Denied(JoinRefusal.ON_A_TEAM)
    if token:
        await _open_invitation(token, services.now())
    elif application := await Application.get_or_none(person__telegram_id=telegram_id):
        if application.declined or services.platform.admission is not Admission.ANYONE:
            raise Denied(JoinRefusal.DECLINED if application.declined else JoinRefusal.WAITING)
    elif services.platform.admission is Admission.INVITATION:
        raise Denied(JoinRefusal.BY_INVITATION)


def needs_approval(services: Services, token: str | None) -> bool:
    return token is None and services.platform.admission is Admission.APPROVAL


@atomic
async def join(services: Services, telegram_id: int, token: str | None) -> int:
    """Gives the new creator's id."""
    await require_welcome(services, telegram_id, token)
    person, now = await Person.get(telegram_id=telegram_id), services.now()
    if token:
        await invitations.use(await _open_invitation(token, now), person, now)
    return await _found(person, now)


@atomic
async def apply(services: Services, telegram_id: int) -> Profile:
    await require_welcome(services, telegram_id, None)
    if await Application.filter(declined=False).count() >= MOST_WAITING:
        raise Denied(JoinRefusal.FULL)
    person = await Person.get(telegram_id=telegram_id)
    await Application.create(person=person)
    return people.profile_of(person)


async def applicants() -> list[Profile]:
    waiting = await Application.filter(declined=False).order_by("id").select_related("person")
    return [people.profile_of(application.person) for application in waiting]


@atomic
async def approve(telegram_id: int, now: datetime) -> int:
    """Gives the new creator's id."""
    person = (await _waiting(telegram_id)).person
    if await whose.team(telegram_id):
        raise Denied(JoinRefusal.JOINED_A_TEAM)
    return await _found(person, now)


@atomic
async def decline(telegram_id: int) -> Profile:
    application = await _waiting(telegram_id)
    await change(application, declined=True)
    return people.profile_of(application.person)


@atomic
async def shut_out(telegram_id: int) -> None:
    """Until they are invited."""
    person = await people.on_record(telegram_id)
    await Application.filter(person=person).delete()
    await Application.create(person=person, declined=True)


@atomic
async def invite(by: int, now: datetime) -> tuple[str, datetime]:
    """A token, and when it expires."""
    return await invitations.make(by, INVITATION_LASTS, now, to_sell=True)


async def _waiting(telegram_id: int) -> Application:
    waiting = Application.filter(person__telegram_id=telegram_id, declined=False)
    if application := await waiting.select_related("person").first():
        return application
    raise Denied(JoinRefusal.ANSWERED)


async def _open_invitation(token: str, now: datetime) -> Invitation:
    if invitation := await invitations.still_open(now, to_sell=True).get_or_none(digest=digest(token)):
        return invitation
    raise Denied(JoinRefusal.DEAD_INVITATION)


async def _found(founder: Person, now: datetime) -> int:
    await Application.filter(person=founder).delete()
    with walls.lifted():
        if await Creator.all().count() > MOST_CREATORS:
            raise Denied(JoinRefusal.FULL)
        creator = await Creator.create(name=founder.name[:LONGEST_NAME], joined_at=now, events_read_at=now)
    with walls.within(creator.id):
        await people.meet(Profile(founder.telegram_id, founder.name, founder.username, founder.language))
        await people.choose_language(founder.telegram_id, founder.chosen_language)
        await Teammate.create(person=await Person.get(telegram_id=founder.telegram_id))
    return int(creator.id)
