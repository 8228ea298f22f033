"""Erasing a person's data, all but what the accounts and the door need."""

from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum, auto
from functools import partial

from tortoise.expressions import Q

from billing import creators
from billing.adopting.naming import particulars
from billing.memberships.review import review_now
from billing.memberships.store import account_of, load_state
from billing.operations.pruning import NOTICES_KEPT
from billing.platform.reception import Caller
from billing.records.database import atomic, change
from billing.records.models import (
    Adoptee,
    Alert,
    Application,
    ClaimCode,
    Digest,
    Gift,
    Intent,
    Invitation,
    Membership,
    Notice,
    Person,
    Recovery,
    Redemption,
    Seat,
    Stay,
    TimelineEntry,
    Unreachable,
    WebPurchase,
)
from billing.roster import people
from billing.rules.claims import Verdict
from billing.rules.seats import Presence, Wanted
from billing.rules.state import Standing, State
from billing.services import Services, Shared
from billing.work.due import wake
from billing.work.lease import buyer_lane, holding

_LINES_KEPT = (
    "standing:",
    "paid through",
    "dispute:",
    "wanted:",
    "presence:",
    "invited",
    "asked to join",
    "tried to pay",
)
"""When they had access, which answers a dispute, and the attempts that count towards a buyer's limit."""
_BILLED = Q(stripe_customer_id__isnull=False) | Q(billed_in_stars=True)


class Hindrance(StrEnum):
    OWNER = auto()
    CREATOR = auto()
    ASSISTANT = auto()
    DISPUTE = auto()
    COLLECTING = auto()
    RENEWS = auto()
    ENDLESS = auto()
    ACCESS = auto()


@dataclass(frozen=True)
class Obstacle:
    hindrance: Hindrance
    offer_code: str | None = None
    offer_name: str | None = None
    until: datetime | None = None


class Erased(StrEnum):
    """From the least that is kept to the most."""

    WHOLLY = auto()
    BUT_FOR_THE_RECORD = auto()
    BUT_WHERE_LISTED = auto()


async def obstacle_among(caller: Caller, telegram_id: int) -> Obstacle | None:
    return next(filter(None, await caller.in_circle(partial(_obstacle_for, telegram_id))), None)


async def erase(shared: Shared, caller: Caller, telegram_id: int) -> Erased | Obstacle:
    """With every creator who knows them. One known obstacle in their circle stops it before it begins."""
    if len(caller.circle) > 1 and (obstacle := await obstacle_among(caller, telegram_id)):
        return obstacle
    outcomes = set()
    for creator_id in (*caller.circle, *caller.listers):
        async with creators.serving(shared, creator_id) as services:
            outcome = await _erase_at(services, telegram_id)
        if isinstance(outcome, Obstacle) and creator_id in caller.circle:
            return outcome
        outcomes.add(Erased.BUT_WHERE_LISTED if isinstance(outcome, Obstacle) else outcome)
    return max(outcomes, key=list(Erased).index)


async def _obstacle_for(telegram_id: int) -> Obstacle | None:
    if (role := await people.role_of(telegram_id)) is not people.Role.BUYER:
        can_leave = role is people.Role.OWNER and not (await creators.in_hand()).is_house
        return Obstacle(Hindrance.CREATOR if can_leave else Hindrance(role))
    for membership in await Membership.filter(person__telegram_id=telegram_id).order_by("id").select_related("offer"):
        if hindrance := _hindrance(await load_state(membership)):
            return Obstacle(hindrance, membership.offer.code, membership.offer.name, membership.access_until)
    return None


async def erase_in_lane(services: Services, person: Person) -> Erased | Obstacle:
    """It follows a fresh read. The collector forgets first, so after a failure asking again finishes the job."""
    memberships = await Membership.filter(person=person)
    for membership in memberships:
        await review_now(services, membership)
    if obstacle := await _obstacle_for(person.telegram_id):
        return obstacle
    for membership in (each for each in memberships if each.stripe_customer_id):
        account = await account_of(services, membership)
        for customer_id in (account.customer_id, *membership.former_customer_ids):
            await services.collector.forget(replace(account, customer_id=customer_id))
    return await _erase(person, services.now())


async def _erase_at(services: Services, telegram_id: int) -> Erased | Obstacle:
    """A web purchase of theirs that was turned away has their email address, and goes with them."""
    services.throttle.count(telegram_id, services.now())
    person = await Person.get(telegram_id=telegram_id)
    turned_away = WebPurchase.filter(claimant_id=person.id, verdict__not=Verdict.CONTINUES)
    placeholders = [each.membership.person for each in await turned_away.select_related("membership__person")]
    for each in (*placeholders, person):
        async with holding(services, buyer_lane(each.creator_id, each.id)):
            outcome = await erase_in_lane(services, each)
        if isinstance(outcome, Obstacle):
            break
    return outcome


def _hindrance(state: State) -> Hindrance | None:
    if state.dispute:
        return Hindrance.DISPUTE
    if state.debit_pending or state.standing is Standing.LAPSED:
        return Hindrance.COLLECTING
    if state.renews:
        return Hindrance.RENEWS
    if state.standing.entitles:
        return Hindrance.ENDLESS if state.endless else Hindrance.ACCESS
    return None


@atomic
async def _erase(person: Person, now: datetime) -> Erased:
    membership_ids = [membership.id for membership in await Membership.filter(person=person)]
    await Unreachable.filter(person=person).delete()
    await Digest.filter(person=person).delete()
    await Application.filter(person=person, declined=False).delete()
    await ClaimCode.filter(person=person).update(person_id=None)
    await Adoptee.filter(person=person).update(**particulars())
    await Invitation.filter(Q(inviter_id=person.id) | Q(guest_id=person.id)).delete()
    await TimelineEntry.filter(actor_id=person.telegram_id, person_id__not=person.id).update(actor_id=None)
    if await _is_on_record(person):
        await _blank(person, membership_ids, now)
        return Erased.BUT_FOR_THE_RECORD
    for of_membership in (Notice, Redemption):
        await of_membership.filter(membership_id__in=membership_ids).delete()
    for of_person in (Alert, TimelineEntry, Seat, Membership):
        await of_person.filter(person_id=person.id).delete()
    await person.delete()
    return Erased.WHOLLY


async def _is_on_record(person: Person) -> bool:
    """Whether a payment, a trial, a gift, a ban or the platform's refusal hangs on their Telegram id."""
    begun = Q(standing__not=Standing.PENDING) | _BILLED
    guarded = Q(wanted__not=Wanted.UNMANAGED) | Q(presence=Presence.BANNED) | Q(expelled=True) | Q(guest__isnull=False)
    return (
        await Membership.exists(begun, person=person)
        or await Adoptee.exists(person=person)
        or await WebPurchase.exists(claimant_id=person.id)
        or await Application.exists(person=person)
        or await Seat.exists(guarded, person=person)
        or await Gift.exists(Q(giver_id=person.id) | Q(membership__person_id=person.id))
    )


async def _blank(person: Person, membership_ids: list[int], now: datetime) -> None:
    await Person.filter(id=person.id).update(
        name="", username=None, searchable="", email=None, language="", chosen_language=None, erased_at=now
    )
    for membership in await Membership.filter(id__in=membership_ids):
        await change(
            membership, card=None, backup=None, stripe_setup_id=None, setup_choices=None, source="", leave_reason=None
        )
    await Stay.filter(membership_id__in=membership_ids).update(source="", leave_reason=None)
    await Notice.filter(membership_id__in=membership_ids).exclude(kind__in=NOTICES_KEPT).delete()
    await _blank_cards(membership_ids)
    for entry in await TimelineEntry.filter(person=person):
        if entry.actor_id in (None, person.telegram_id) and not entry.what.startswith(_LINES_KEPT):
            await entry.delete()
    await wake(Alert.filter(person=person), now)  # Their messages are rewritten without the name.


async def _blank_cards(membership_ids: list[int]) -> None:
    """A card's edition holds its last digits and its expiry date."""
    for recovery in await Recovery.filter(membership_id__in=membership_ids):
        await change(recovery, declines={})
    for intent in await Intent.filter(membership_id__in=membership_ids):
        if "edition" in intent.details:
            await change(intent, details=intent.details | {"edition": ""})
