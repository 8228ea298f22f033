"""Who people are, and whether they can be reached."""

from billing.records.database import atomic, change
from billing.records.models import Alert, Membership, Notice, Owner, Person, Unreachable
from billing.services import Services
from billing.views import Profile
from billing.work.due import wake


@atomic
async def meet(profile: Profile) -> None:
    person = await Person.get_or_none(telegram_id=profile.telegram_id)
    person = person or await Person.create(telegram_id=profile.telegram_id)
    await change(person, name=profile.name, username=profile.username, language=profile.language)


@atomic
async def heard_from(services: Services, telegram_id: int) -> None:
    """Their chat with the bot is open, so whatever could not be delivered is due again."""
    mark = await Unreachable.get_or_none(person__telegram_id=telegram_id, bot_id=services.bot_id)
    if mark is None:
        return
    await mark.delete()
    now = services.now()
    memberships = [membership.id for membership in await Membership.filter(person__telegram_id=telegram_id)]
    # The membership goes first in its lane, so a notice is only sent if a fresh read says that it is still true.
    await wake(Membership.filter(id__in=memberships), now)
    await wake(Notice.filter(membership_id__in=memberships, sent_at=None), now)
    if creator_id := await creator_run_by(telegram_id):
        await wake(Alert.filter(creator_id=creator_id, resolution=None), now)


async def creator_run_by(telegram_id: int) -> int | None:
    owner = await Owner.filter(person__telegram_id=telegram_id).first()
    return owner.creator_id if owner else None


async def owners(creator_id: int | None = None) -> list[Profile]:
    rows = Owner.all() if creator_id is None else Owner.filter(creator_id=creator_id)
    return [profile_of(owner.person) for owner in await rows.order_by("id").select_related("person")]


def profile_of(person: Person) -> Profile:
    return Profile(person.telegram_id, person.name or str(person.telegram_id), person.username, person.language)
