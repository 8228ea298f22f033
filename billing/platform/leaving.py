"""A creator leaves: nobody is charged again, members keep their time, and then the records are handed over and go."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from tortoise.expressions import Q
from tortoise.queryset import QuerySet

from billing import creators
from billing.memberships import wishes
from billing.memberships.sources import BOOKS
from billing.operations.pruning import delete_gently
from billing.platform import errands, joining
from billing.platform.values import AccountState, CreatorView, ErrandKind
from billing.ports import TryLater
from billing.records import walls
from billing.records.database import atomic, change
from billing.records.models import Creator, Due, Membership, Owned, Teammate
from billing.records.tables import children_first
from billing.roster import people
from billing.rules.ledger import FOREVER
from billing.rules.state import ENTITLED, Wish
from billing.services import Services
from billing.views import Profile
from billing.work.lease import holding

AT_ONCE = 50
LOOK_AGAIN = timedelta(hours=12)
"""A checkout that was open can still be paid, and the shortest trial is a day."""
SETTLING = timedelta(days=1)
"""After the last member's time is up, for their removal."""
RUNNING_DOWN = timedelta(minutes=30)
"""For work that was in hand when they left."""


@dataclass(frozen=True)
class Outlook:
    cancelled: int
    """Memberships that we would stop from renewing."""
    left_running: int
    """Subscriptions that we cannot stop."""
    last_day: datetime | None
    endless: int


async def outlook(creator: CreatorView) -> Outlook:
    if creator.account_state is AccountState.DISCONNECTED:
        by_card = Membership.filter(renews=True, from_balance=False, stripe_customer_id__isnull=False)
        return Outlook(await _renewing().filter(from_balance=True).count(), await by_card.count(), None, 0)
    last = await _with_an_end().filter(standing__in=ENTITLED).order_by("-access_until").first()
    return Outlook(
        cancelled=await _renewing().count(),
        left_running=await Membership.filter(renews=True, followed=True).count(),
        last_day=last.access_until if last else None,
        endless=await Membership.filter(standing__in=ENTITLED, access_until__gte=FOREVER).count(),
    )


@atomic
async def begin(now: datetime) -> None:
    await change(await creators.row(), leaving=True)
    await errands.send(ErrandKind.LEAVE, now)


async def wind_down(services: Services) -> datetime | None:
    """Without their account no card can be stopped and nobody removed, so there is nothing to wait for."""
    owners, now = await people.owners(), services.now()
    if services.creator.account_state is not AccountState.DISCONNECTED:
        if await _stop_renewals(services, by=owners[0].telegram_id):
            return now
        if await _has_members(now):
            return now + LOOK_AGAIN
    for books in BOOKS:
        await books.stop_all(services)
    if all([await services.office.see_off(services.creator, owner) for owner in owners]):
        return now + LOOK_AGAIN  # They have blocked the bot, and nothing is deleted that they have no copy of.
    if services.creator.bot:
        with suppress(TryLater):
            await services.platform.bots.release(services.creator.bot)
    await _close(services, owners)
    return None


async def delete_departed(services: Services) -> None:
    with walls.lifted():
        departed = await Creator.filter(left_at__lt=services.now() - RUNNING_DOWN)
    for creator in departed:
        await delete(creator.id)


async def delete(creator_id: int) -> None:
    with walls.within(creator_id):
        for table in children_first():
            if issubclass(table, Owned | Creator):
                await delete_gently(table.all())


async def _stop_renewals(services: Services, by: int) -> int:
    renewing = await _renewing().filter(Q(wish=None) | Q(wish=Wish.KEEP)).order_by("id").limit(AT_ONCE)
    for membership in renewing:
        async with holding(services, membership.lane):
            await wishes.make(membership, Wish.CANCEL, by, services.now(), by_creator=True)
    return len(renewing)


async def _has_members(now: datetime) -> bool:
    staying = _with_an_end().filter(access_until__gt=now - SETTLING)
    return await staying.exists() or await _renewing().exists()


def _renewing() -> QuerySet[Membership]:
    return Membership.filter(Q(renews=True) | Q(renewal_held=True) | Q(debit_pending=True), followed=False)


def _with_an_end() -> QuerySet[Membership]:
    return Membership.filter(followed=False, access_until__lt=FOREVER)


@atomic
async def _close(services: Services, owners: list[Profile]) -> None:
    """Their team is free to join another. Leaving is no way round a suspension."""
    creator = await creators.row()
    await change(creator, left_at=services.now(), bot_id=None, sealed_token="")
    await Teammate.all().delete()
    for model in Due.__subclasses__():
        await model.filter(due_at__isnull=False).update(due_at=None)
    with walls.within(services.platform.house_id):
        for owner in owners if creator.suspended else []:
            await joining.shut_out(owner.telegram_id)
