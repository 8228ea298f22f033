"""Who people are, what their role is, and whether they can be reached."""

from dataclasses import replace
from datetime import datetime
from enum import StrEnum, auto

from billing.messages import groups
from billing.ports import Refused
from billing.records import walls
from billing.records.database import atomic, change
from billing.records.models import Alert, Membership, Notice, Person, Teammate, Unreachable
from billing.rules.state import ENTITLED
from billing.spelling import folded
from billing.views import Profile
from billing.work.due import wake


class Role(StrEnum):
    BUYER = auto()
    ASSISTANT = auto()
    OWNER = auto()


async def on_record(telegram_id: int) -> Person:
    """Their row, which is made if there is none. Call it in a transaction."""
    return await Person.get_or_none(telegram_id=telegram_id) or await Person.create(telegram_id=telegram_id)


@atomic
async def meet(profile: Profile) -> Profile:
    """Gives them back with the language that they have chosen, if they have."""
    person = await on_record(profile.telegram_id)
    searchable = folded(f"{profile.name} @{profile.username or ''}")
    await change(
        person,
        name=profile.name,
        username=profile.username,
        language=profile.language or person.language,  # Telegram leaves it out of some updates.
        searchable=searchable,
        erased_at=None,
    )
    return profile_of(person)


@atomic
async def meet_in_passing(profile: Profile) -> Profile:
    """Someone who has erased their data stays erased, unless they have become a member again."""
    erased = await Person.get_or_none(telegram_id=profile.telegram_id, erased_at__isnull=False)
    if erased is None or await Membership.exists(person=erased, standing__in=ENTITLED):
        return await meet(profile)
    return replace(profile, language=erased.chosen_language or profile.language)


@atomic
async def note_coming(telegram_id: int, now: datetime) -> None:
    await Person.filter(telegram_id=telegram_id, erased_at=None).update(came_at=now)


@atomic
async def note_language(profile: Profile) -> None:
    """All that a creator learns of someone who has not come to them, so that a notice can be read."""
    if profile.language and (person := await Person.get_or_none(telegram_id=profile.telegram_id, erased_at=None)):
        await change(person, language=profile.language)


@atomic
async def choose_language(telegram_id: int, language: str | None) -> None:
    """None goes back to Telegram's."""
    await Person.filter(telegram_id=telegram_id).update(chosen_language=language)


async def chosen_language(telegram_id: int) -> str | None:
    """None while they go by Telegram's."""
    person = await Person.get_or_none(telegram_id=telegram_id)
    return person.chosen_language if person else None


@atomic
async def mark_unreachable(person: Person, bot_id: int, refused: Refused) -> None:
    await Unreachable.filter(person=person, bot_id=bot_id).delete()
    await Unreachable.create(person=person, bot_id=bot_id, reason=refused.reason)


@atomic
async def heard_from(telegram_id: int, bot_id: int, now: datetime) -> None:
    """Their chat with the bot is open, so whatever could not be delivered is due again."""
    mark = await Unreachable.get_or_none(person__telegram_id=telegram_id, bot_id=bot_id)
    if mark is None:
        return
    await mark.delete()
    memberships = [membership.id for membership in await Membership.filter(person__telegram_id=telegram_id)]
    # The membership goes first in its lane, so a notice is only sent if a fresh read says that it is still true.
    await wake(Membership.filter(id__in=memberships), now)
    await wake(Notice.filter(membership_id__in=memberships, sent_at=None), now)
    if await role_of(telegram_id) is not Role.BUYER:
        await groups.show_all_again()
        await wake(Alert.filter(creator_id=walls.creator_id(), resolution=None), now)


async def role_of(telegram_id: int) -> Role:
    row = await Teammate.filter(person__telegram_id=telegram_id).order_by("assistant").first()
    if row is None:
        return Role.BUYER
    return Role.ASSISTANT if row.assistant else Role.OWNER


async def owners() -> list[Profile]:
    return await _team(assistant=False)


async def assistants() -> list[Profile]:
    return await _team(assistant=True)


async def staff() -> list[Profile]:
    """Owners and assistants."""
    return await _team()


async def _team(**which: bool) -> list[Profile]:
    rows = await Teammate.filter(**which).order_by("assistant", "id").select_related("person")
    return [profile_of(row.person) for row in rows]


def profile_of(person: Person) -> Profile:
    return Profile(
        person.telegram_id,
        person.name or str(person.telegram_id),
        person.username,
        person.chosen_language or person.language,
    )
